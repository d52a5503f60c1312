import { Box, Button, Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Refusal } from '../../../shared/contract/sandbox.ts'
import type { Source } from '../../../shared/contract/sources.ts'
import type { Sandbox } from '../../../shared/contract/target.ts'
import { grantsIn, isFolderVoid } from '../../../shared/targets/sandbox.ts'
import { GRANT_WORDS, SHARED_FOLDER } from '../../../shared/words/sandbox.ts'
import { askBeforeCutting } from '../../components/ask-before-cutting.tsx'
import { BoxList } from '../../components/box-list.tsx'
import { Section } from '../../components/page.tsx'
import { RelativeTime } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { useServices } from '../../services/services.ts'

export function Grants({
  sandbox,
  share,
}: {
  sandbox: Sandbox
  share: Source['share']
}): ReactNode {
  const grants = grantsIn(sandbox)
  if (grants.length === 0) return 'On, with nothing granted'
  return (
    <>
      {grants.map(([kind, grant]) => (
        <div key={kind + grant}>
          {GRANT_WORDS[kind].may} <Untrusted text={grant} mono />
        </div>
      ))}
      {isFolderVoid(sandbox, share) && (
        <Text size="xs" c="dimmed">
          {SHARED_FOLDER}.
        </Text>
      )}
    </>
  )
}

/** The grant is what a click allows, so it leads. The command chose both texts. */
function Refused({ kind, subject, grant, at }: Refusal & { at: string }): ReactNode {
  return (
    <Box flex={1} miw={0}>
      {GRANT_WORDS[kind].wanted} <Untrusted text={grant ?? subject} mono />
      <Text size="xs" c="dimmed">
        <RelativeTime at={at} />
        {grant === null && ' · Toolwatch offers no grant for this'}
        {grant !== null && grant !== subject && (
          <>
            {' · for '}
            <Untrusted
              text={subject.startsWith(`${grant}/`) ? subject.slice(grant.length + 1) : subject}
            />
          </>
        )}
      </Text>
    </Box>
  )
}

export function Refusals({
  source: { source_id: source, source_name },
}: {
  source: Source
}): ReactNode {
  const { invoke } = useServices()
  const refusals = useEngine('sandbox.refusals', { source }, ['sources', 'sessions']).data?.refusals
  const allow = useAction('sandbox.allow')
  const dismiss = useAction('sandbox.dismiss')
  if (!refusals?.length) return null
  return (
    <Section
      title="Refused by the sandbox"
      description="Allow only what this server should need. Allowing restarts it."
      actions={
        <Button size="xs" variant="subtle" color="gray" onClick={() => dismiss.mutate({ source })}>
          Dismiss
        </Button>
      }
    >
      <BoxList label="Refusals">
        {refusals.map(({ grant, kind, subject, at }) => (
          <li key={kind + subject}>
            <Group wrap="nowrap">
              <Refused {...{ grant, kind, subject, at }} />
              {grant !== null && (
                <Button
                  size="xs"
                  variant="default"
                  aria-label={`Allow ${GRANT_WORDS[kind].doing} ${grant}`}
                  disabled={allow.isPending}
                  onClick={() =>
                    void askBeforeCutting(invoke, {
                      source,
                      title: `Allow it, and restart ${source_name}?`,
                      action: 'Allow',
                      onConfirm: () => allow.mutate({ source, kind, grant }),
                    })
                  }
                >
                  Allow
                </Button>
              )}
            </Group>
          </li>
        ))}
      </BoxList>
    </Section>
  )
}
