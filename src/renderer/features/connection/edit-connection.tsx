import type { ReactNode } from 'react'
import type { Source } from '../../../shared/contract/sources.ts'
import { useAction } from '../../services/engine.ts'
import { useKept } from '../../services/kept.ts'
import { navigate } from '../../services/route.ts'
import { ConnectionForm } from './connection-form.tsx'
import { BLANK_DRAFT, fieldsOf, optionsOf, targetOf } from './draft.ts'
import type { Draft } from './draft.ts'

export function EditConnection({ source }: { source: Source }): ReactNode {
  const { source_id: id, source_name: name, target } = source
  const unsaved = useKept(`edits of ${id}`, () => new Map<string, Partial<Draft>>())
  // The Overview is where the Check that saving starts reports.
  const update = useAction('sources.update', {
    inlineError: true,
    onSuccess() {
      unsaved.clear()
      navigate(`/sources/${id}`)
    },
  })
  const saved = { ...BLANK_DRAFT, name, ...optionsOf(source), ...(target && fieldsOf(target)) }
  // Settings saved elsewhere start the form afresh, since its secret placeholders may have moved.
  const version = JSON.stringify(saved)
  return (
    <ConnectionForm
      key={version}
      initial={saved}
      unsaved={unsaved.get(version)}
      onEdit={(fields) => unsaved.set(version, { ...unsaved.get(version), ...fields })}
      source={source}
      saving={update}
      onSave={(draft) =>
        update.mutate({
          source: id,
          name: draft.name,
          target: target ? targetOf(draft) : undefined,
          credential_given: draft.credential_given,
          wait: false,
          ...optionsOf(draft),
        })
      }
    />
  )
}
