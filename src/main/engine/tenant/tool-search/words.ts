const STOP_WORDS = new Set(
  `a about an and any are as at be by can could did do does for from how i in into is it its me my
  of on or our please should so some that the their them there these this those to tool tools up us
  want was we what when where which who whom why will with would you your`.split(/\s+/),
)

/** Words that Tools' authors and their callers use for the same thing. */
const SYNONYMS = [
  'create add new make insert generate open file',
  'get read fetch retrieve show view see look',
  'list get show enumerate browse',
  'search find query look lookup',
  'update edit change modify set patch',
  'delete remove drop destroy erase',
  'run execute exec trigger start launch',
  'send post',
  'image picture photo',
  'chart graph plot diagram',
  'folder directory',
  'repository repo',
  'database db',
  'documentation docs',
  'configuration config settings',
  'user person people member',
].map((group) => group.split(' '))

/** Names write "roll back" and "log in" as one word. */
const PHRASAL_VERB = /\b([a-z]+) (back|up|in|out|down)\b/gi

/** A request is a sentence; anything longer would only slow the search. */
const MOST_WORDS = 32

/** Splits names too: `getUser` is "get User". */
export function spacedOut(text: string): string {
  return text.replaceAll(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, ' ')
}

/** Chinese, Japanese and Thai put no spaces between words, so each character counts as one. */
export function separated(text: string): string {
  return text.replaceAll(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, ' $& ')
}

/** The words of a request that say something. They hold only letters, digits and marks. */
export function wordsOf(request: string): string[] {
  const text = separated(request.slice(0, 2000))
  const compounds = [...text.matchAll(PHRASAL_VERB)].map(
    ([, verb, particle]) => `${verb}${particle}`,
  )
  const spellings = [text, spacedOut(text), ...compounds].join(' ')
  const words = new Set(spellings.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu))
  const telling = [...words].filter((word) => !STOP_WORDS.has(word))
  return (telling.length > 0 ? telling : [...words]).slice(0, MOST_WORDS)
}

export function synonymsOf(word: string): string[] {
  const related = new Set(SYNONYMS.filter((group) => group.includes(word)).flat())
  return [...related].filter((other) => other !== word)
}
