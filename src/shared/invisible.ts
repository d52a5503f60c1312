/**
 * What a model reads and a person does not see: controls, zero-width and direction marks, tag
 * characters, variation selectors, fillers and private-use characters. The selector and joiner of
 * an ordinary emoji are let through.
 */
const INVISIBLE =
  /(?![\t\n\r]|(?<=\p{Emoji})\ufe0f|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d\p{Extended_Pictographic})[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu

/** Matches what `revealed` writes. */
export const REVEALED = /‹U\+[0-9A-F]{4,6}›/g

/** Writes each invisible character as its code point: `‹U+200B›`. */
export function revealed(text: string): string {
  if (!/[^\t\n\r -~]/.test(text)) return text
  return text.replaceAll(INVISIBLE, (character) => {
    const digits = (character.codePointAt(0) ?? 0).toString(16).toUpperCase()
    return `‹U+${digits.padStart(4, '0')}›`
  })
}

export function hasInvisible(text: string): boolean {
  return revealed(text) !== text
}
