/** Latin letters that Unicode does not decompose into a base letter and an accent. */
const FOLDED: Readonly<Record<string, string>> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ł: 'l',
  ı: 'i',
}

const ALREADY_SNAKE = /^[a-z0-9]+(?:_[a-z0-9]+)*$/
const CASE_BOUNDARY = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu

/** `getUser`, `API-get-user` and `a.b` become `get_user`, `api_get_user` and `a_b`. */
export function snakeCase(text: string): string {
  if (ALREADY_SNAKE.test(text)) return text
  return text
    .normalize('NFKD')
    .replaceAll(/\p{M}/gu, '')
    .replaceAll(CASE_BOUNDARY, '_')
    .toLowerCase()
    .replaceAll(/[ßæœøđðþłı]/g, (letter) => FOLDED[letter] ?? letter)
    .replaceAll(/[^a-z0-9]+/g, '_')
    .replaceAll(/^_|_$/g, '')
}
