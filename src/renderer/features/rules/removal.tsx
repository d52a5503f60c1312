import { Stack, Text } from '@mantine/core'
import type { Rule } from '../../../shared/contract/rules.ts'
import { ruleSentence } from '../../../shared/words/rules.ts'
import { askFirst } from '../../components/confirm.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'

/** Gives what asks whether to remove a rule, and then removes it. */
export function useRemoval(onSuccess?: () => void): (rule: Rule) => void {
  const remove = useAction('rules.remove', { onSuccess })
  return (rule) =>
    askFirst({
      title: 'Remove this rule?',
      body: (
        <Stack gap="xs">
          <Text fw={500}>
            <Untrusted block text={ruleSentence(rule)} />
          </Text>
          <Text>It stops applying at once. The Calls that it stopped stay on record.</Text>
        </Stack>
      ),
      action: 'Remove',
      onConfirm: () => remove.mutate({ id: rule.id }),
    })
}
