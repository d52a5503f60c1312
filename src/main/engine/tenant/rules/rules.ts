export class Rules {
  constructor(_deps: object) {}
}
