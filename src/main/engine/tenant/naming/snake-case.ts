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

const WORD = /[A-Z]+(?![a-z])\d*(?:(?<=\d)[a-z][a-z\d]*)?|[A-Z]?[a-z\d]+/g

function withoutAccents(text: string): string {
  return text
    .normalize('NFKD')
    .replaceAll(/\p{M}/gu, '')
    .replaceAll(/[ßæœøđðþłıÆŒØĐÐÞŁ]/g, (letter) => {
      const lower = letter.toLowerCase()
      const folded = FOLDED[lower] ?? letter
      return letter === lower ? folded : folded.charAt(0).toUpperCase() + folded.slice(1)
    })
}

/** `getUser`, `API-get-user` and `a.b` become `get_user`, `api_get_user` and `a_b`. */
export function snakeCase(text: string): string {
  const plain = /[^ -~]/.test(text) ? withoutAccents(text) : text
  return plain.match(WORD)?.join('_').toLowerCase() ?? ''
}
