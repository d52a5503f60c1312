import { Button } from '@mantine/core'
import { useQueryClient } from '@tanstack/react-query'
import { useEffect, useState } from 'react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { useAction } from '../../app/engine.ts'
import { navigate } from '../../app/route.ts'
import { Notice } from '../../components/notice.tsx'
import { Card, Page } from '../../components/page.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { ConnectionForm } from './connection-form.tsx'
import { BLANK_DRAFT, optionsOf, targetOf } from './draft.ts'
import { PasteBox, PASTED_KEY } from './paste-box.tsx'
import type { Pasted } from './paste-box.tsx'

/** Pasted servers are shown one at a time, so that no command runs unseen. */
export function AddScreen(): ReactNode {
  const queries = useQueryClient()
  const [pasted, setPasted] = useState(() => queries.getQueryData<Pasted[]>(PASTED_KEY) ?? [])
  const [position, setPosition] = useState(0)
  useEffect(() => queries.removeQueries({ queryKey: PASTED_KEY }), [queries])
  const current = pasted[position]
  const several = pasted.length > 1

  function moveOn(route: string): void {
    if (position + 1 < pasted.length) setPosition(position + 1)
    else navigate(route, { replace: true })
  }

  const add = useAction('sources.add', {
    inlineError: true,
    onSuccess: ({ source_id }) => moveOn(several ? '/status' : `/sources/${source_id}`),
  })

  function skip(): void {
    add.reset()
    moveOn('/status')
  }

  const intro = current ? (
    current.problems.length > 0 && (
      <Notice tone="yellow" title="Before you save">
        <Untrusted text={current.problems.join('\n')} block />
      </Notice>
    )
  ) : (
    <Card
      title="Paste to fill in the form"
      description="A URL, a command line, or the JSON from a server’s README."
    >
      <PasteBox action="Fill in" variant="default" onRead={setPasted} />
    </Card>
  )

  return (
    <Page
      title="Add a Connection"
      parent={{ title: 'Status', to: '/status' }}
      meta={several && `${position + 1} of ${pasted.length}`}
    >
      <ConnectionForm
        key={current ? position : 'blank'}
        initial={current?.draft ?? BLANK_DRAFT}
        intro={intro}
        saving={add}
        secondary={
          <>
            <Button component={Link} to="/status" variant="subtle" color="gray">
              Cancel
            </Button>
            {several && (
              <Button variant="subtle" color="gray" onClick={skip}>
                Skip this one
              </Button>
            )}
          </>
        }
        onSave={(draft) =>
          add.mutate({
            name: draft.name,
            target: targetOf(draft),
            wait: false,
            ...optionsOf(draft),
          })
        }
      />
    </Page>
  )
}
