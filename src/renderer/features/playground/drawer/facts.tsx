import type { ReactNode } from 'react'
import { parseObject } from '../../../../mcp/json.ts'
import type { Source } from '../../../../shared/contract/sources.ts'
import { ClampedText } from '../../../components/clamped-text.tsx'
import { JsonView } from '../../../components/json/json-view.tsx'
import { Facts } from '../../../components/page.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { ToolsOnly } from '../parts/held-back.tsx'
import { textIn, useListing, useSession } from '../state/session.ts'
import type { ListedSubject } from '../state/subject.ts'
import { useBenchTool } from '../state/use-bench-tool.ts'
import { Nothing, Scrolled } from './parts.tsx'

interface DefinitionProps {
  source: Source
  subject: ListedSubject
}

function Shown({ json }: { json: string | undefined }): ReactNode {
  if (json === undefined) return <Nothing>The server has not listed this.</Nothing>
  return (
    <Scrolled label="Definition">
      <JsonView json={json} />
    </Scrolled>
  )
}

function OfTool({ source, subject }: DefinitionProps): ReactNode {
  return <Shown json={useBenchTool(source, subject.name).tool?.definitionJson} />
}

function OfOther({ source, subject }: DefinitionProps): ReactNode {
  return <Shown json={useListing(source, subject.kind).data?.get(subject.name)?.json} />
}

export function Definition(props: DefinitionProps): ReactNode {
  return props.subject.kind === 'tool' ? <OfTool {...props} /> : <OfOther {...props} />
}

/** What the server said of itself to the Playground's client, or else to the last Check. */
export function ServerFacts({ source }: { source: Source }): ReactNode {
  const greeting = useSession(source.source_id, (state) => state.greeting)
  const checked = source.last_check
  const info = greeting ? parseObject(greeting.server_info_json) : (checked?.server ?? undefined)
  const revision = greeting?.revision ?? checked?.protocol_version
  if (!revision) return <Nothing>The server has not answered yet.</Nothing>
  const name = [textIn(info, 'name'), textIn(info, 'version')].filter(Boolean).join(' ')
  const facts = {
    Server: <Untrusted text={name || 'It gave no name'} />,
    Revision: <Untrusted text={greeting ? revision : `${revision}, at the last Check`} />,
    ...(greeting && {
      Instructions: greeting.instructions ? (
        <ClampedText size="sm" lines={3} text={greeting.instructions} />
      ) : undefined,
      Capabilities: <JsonView json={greeting.capabilities_json} />,
      Info: <JsonView json={greeting.server_info_json} />,
    }),
  }
  return (
    <Scrolled label="Server">
      <Facts facts={facts} />
      {source.contract === 'strict' && <ToolsOnly source={source} />}
    </Scrolled>
  )
}
