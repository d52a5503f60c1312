import { type ReactNode, useEffect, useMemo } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import { layOut } from '../../../shared/lay-out.ts'
import { useFilters } from '../../services/route.ts'
import { Drawer } from './drawer/drawer.tsx'
import { FirstEntry } from './first-entry.tsx'
import { Panes } from './parts/panes.tsx'
import { OtherQuestions } from './questions/waiting.tsx'
import { ReadBench } from './read-bench.tsx'
import { RequestBench } from './request-bench.tsx'
import { loadArguments, useBenches } from './state/benches.ts'
import { isListed, keyOf, subjectIn } from './state/subject.ts'
import { ToolBench } from './tool-bench.tsx'
import { WatchBar } from './watch.tsx'

/** What the route selects of one Source, between that Source's news and its drawer. */
export function SourceBench({ source }: { source: Source }): ReactNode {
  const [{ tool, prompt, uri, request, agent, args }, setFilters] = useFilters()
  const { source_id: id } = source
  const store = useBenches()
  const subject = useMemo(
    () => subjectIn(id, { tool, prompt, uri, request }),
    [id, tool, prompt, uri, request],
  )

  useEffect(() => {
    if (subject) store.setState({ lastShown: { subject, agent } })
  }, [store, subject, agent])

  // A link's arguments are taken once, so that Back does not bring them over later edits.
  useEffect(() => {
    if (!subject || args === undefined) return
    setFilters({ args: null }, { replace: true })
    loadArguments(store, keyOf(subject), { text: layOut(args) })
  }, [store, subject, args, setFilters])

  function bench(): ReactNode {
    if (!subject) return <FirstEntry source={source} agent={agent} />
    if (subject.kind === 'tool')
      return <ToolBench source={source} name={subject.name} agent={agent} />
    if (!isListed(subject)) return <RequestBench source={source} subject={subject} />
    return <ReadBench source={source} subject={subject} />
  }

  return (
    <>
      <WatchBar source={id} />
      <OtherQuestions source={source} subject={subject} />
      <Panes label="Height of the logs" orientation="vertical" share={71}>
        {bench()}
        <Drawer source={source} subject={subject} />
      </Panes>
    </>
  )
}
