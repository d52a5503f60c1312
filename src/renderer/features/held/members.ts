import { splitArray, stringEnd } from '../../../mcp/json.ts'
import { readable } from '../../../shared/lay-out.ts'
import { LIMITS } from '../../../shared/limits.ts'

export interface Member {
  name: string
  /** A string as the server reads it. Any other value as JSON. */
  text: string
  isText: boolean
}

/**
 * An object's members, read from its text so that none is dropped, moved or rounded. Undefined for
 * anything else, and for too many to list.
 */
export function membersIn(json: string): Member[] | undefined {
  const object = json.trim()
  if (!object.startsWith('{')) return undefined
  const { elements } = splitArray(`[${object.slice(1, -1)}]`, 0, LIMITS.argumentProperties + 1)
  if (elements.length > LIMITS.argumentProperties) return undefined
  return elements.map((member) => {
    const nameEnd = stringEnd(member, 0) + 1
    const value = member.slice(member.indexOf(':', nameEnd) + 1).trim()
    const isText = value.startsWith('"')
    return {
      name: JSON.parse(member.slice(0, nameEnd)),
      text: isText ? JSON.parse(value) : readable(value),
      isText,
    }
  })
}
