import { stripVTControlCharacters, styleText } from 'node:util'

const TONES = { good: 'green', bad: 'red', warn: 'yellow', faint: 'dim', strong: 'bold' } as const
export type TextTone = keyof typeof TONES

/** Text that is ready for a terminal: its only escapes are our own colours. */
export interface Styled {
  readonly styled: string
}

/** A plain string is taken to be untrusted, and is made harmless when it is printed. */
export type Text = string | Styled

/** Control characters but for line break and tab, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu

function harmless(text: string): string {
  return text.search(UNSAFE) === -1 ? text : stripVTControlCharacters(text).replace(UNSAFE, '')
}

export function render(text: Text): string {
  return typeof text === 'string' ? harmless(text) : text.styled
}

/** Coloured only when stdout is a terminal that allows colour. */
export function paint(tone: TextTone, text: string): Styled {
  const safe = harmless(text)
  return { styled: process.stdout.isTTY ? styleText(TONES[tone], safe) : safe }
}

/** The parts side by side. */
export function line(...parts: Text[]): Styled {
  return { styled: parts.map(render).join('') }
}

/** The parts one below another; those that are false, null or undefined are left out. */
export function lines(...parts: (Text | false | null | undefined)[]): Styled {
  const present = parts.filter((part) => part !== false && part !== null && part !== undefined)
  return { styled: present.map(render).join('\n') }
}
