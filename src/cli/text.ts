import { stripVTControlCharacters, styleText } from 'node:util'

const TONES = { good: 'green', bad: 'red', warn: 'yellow', faint: 'dim', strong: 'bold' } as const
export type Tone = keyof typeof TONES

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
export function paint(tone: Tone, text: string): Styled {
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

const PRINTABLE_ASCII = /^[ -~]*$/
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u
const DOUBLE_WIDTH = /[\p{Emoji_Presentation}\p{sc=Han}\u3000-\u30ff\uac00-\ud7a3\uff01-\uff60]/u

/** How many terminal columns rendered text takes. */
export function widthOf(rendered: string): number {
  if (PRINTABLE_ASCII.test(rendered)) return rendered.length
  let width = 0
  for (const character of stripVTControlCharacters(rendered)) {
    if (!ZERO_WIDTH.test(character)) width += DOUBLE_WIDTH.test(character) ? 2 : 1
  }
  return width
}
