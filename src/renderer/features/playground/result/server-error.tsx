import { Group } from '@mantine/core'
import { Fragment, type ReactNode } from 'react'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { listOf, objectOf, parseObject } from '../../../../mcp/json.ts'
import { ClampedText } from '../../../components/clamped-text.tsx'
import { JsonView } from '../../../components/json/json-view.tsx'
import { LinkFacts, OpenLink } from '../questions/link.tsx'
import { textIn } from '../state/session.ts'

const MOST_PAGES = 10

/** A JSON-RPC error as it came, after any pages that it wants visited before another try. */
export function ServerError({ json }: { json: string }): ReactNode {
  const { code, data } = parseObject(json) ?? {}
  const pages = code === ERROR_CODE.visitRequired ? listOf(objectOf(data).elicitations) : []
  return (
    <>
      {pages
        .slice(0, MOST_PAGES)
        .map(objectOf)
        .map((page, at) => (
          <Fragment key={at}>
            <ClampedText size="sm" lines={3} text={textIn(page, 'message') ?? ''} />
            <LinkFacts url={textIn(page, 'url') ?? ''} />
            <Group>
              <OpenLink url={textIn(page, 'url') ?? ''} />
            </Group>
          </Fragment>
        ))}
      <JsonView json={json} />
    </>
  )
}
