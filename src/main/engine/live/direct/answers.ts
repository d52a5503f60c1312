import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type JsonObject, memberText } from '../../../../mcp/json.ts'
import type { ClientAnswer, Question } from '../../../../mcp/questions.ts'

export function isRootsAnswer(resultJson: string): boolean {
  return memberText(resultJson, 'roots') !== undefined
}

/**
 * Gives prepared answers in order, and undefined once none is left. Servers ask for roots whenever
 * they like, so roots have an order of their own, and the last of them stands.
 */
export function answersInOrder(
  resultsJson: readonly string[],
): (question: Question) => ClientAnswer | undefined {
  const roots = resultsJson.filter(isRootsAnswer)
  const others = resultsJson.filter((json) => !isRootsAnswer(json))
  return ({ method }) => {
    const isRoots = method === 'roots/list'
    const resultJson = isRoots && roots.length === 1 ? roots[0] : (isRoots ? roots : others).shift()
    return resultJson === undefined ? undefined : { resultJson }
  }
}

/** The result of `roots/list` for these absolute paths. */
export function rootsResult(folders: readonly string[]): JsonObject {
  const roots = folders.map((path) => ({
    uri: pathToFileURL(path).href,
    name: basename(path) || path,
  }))
  return { roots }
}
