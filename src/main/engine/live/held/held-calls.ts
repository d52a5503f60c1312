export class HeldCalls {
  constructor(_deps: object) {}
}
