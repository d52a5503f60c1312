export class Invites {
  constructor(_deps: object) {}
}
