import { Argument, InvalidArgumentError } from 'commander'

/** A parser for an option that takes a whole number. */
export function wholeNumber(min: number, max?: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN
    if (value >= min && value <= (max ?? Number.MAX_SAFE_INTEGER)) return value
    const range = max === undefined ? `of ${min} or more` : `from ${min} to ${max}`
    throw new InvalidArgumentError(`Give a whole number ${range}.`)
  }
}

/** A parser for an option that may be given many times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text]
}

export type OnOrOff = 'on' | 'off'

export function onOrOff(): Argument {
  return new Argument('<on|off>').choices(['on', 'off'])
}
