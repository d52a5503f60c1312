import { Button } from '@mantine/core'
import { useState } from 'react'
import type { ReactNode } from 'react'
import { Notice } from '../../components/notice.tsx'
import { Card, Page } from '../../components/page.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { navigate } from '../../services/route.ts'
import { startAdding, useAdding } from './adding.ts'
import type { Pasted } from './adding.ts'
import { ConnectionForm } from './connection-form.tsx'
import { BLANK_DRAFT, optionsOf, targetOf } from './draft.ts'
import { PasteBox } from './paste-box.tsx'

/** Pasted servers are shown one at a time, so that no command runs unseen. */
export function AddScreen(): ReactNode {
  const kept = useAdding()
  const [{ pasted, position, edits }, setShown] = useState({ ...kept })
  const current = pasted[position]
  const several = pasted.length > 1

  function show(servers: Pasted[], at = 0): void {
    setShown({ ...Object.assign(kept, startAdding(servers, at)) })
  }

  function leave(route: string): void {
    Object.assign(kept, startAdding())
    navigate(route, { replace: true })
  }

  function moveOn(route: string): void {
    if (position + 1 < pasted.length) show(pasted, position + 1)
    else leave(route)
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
      <PasteBox action="Fill in" variant="default" onRead={show} />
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
        unsaved={edits}
        onEdit={(fields) => Object.assign(kept.edits, fields)}
        intro={intro}
        saving={add}
        secondary={
          <>
            <Button variant="subtle" color="gray" onClick={() => leave('/status')}>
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
