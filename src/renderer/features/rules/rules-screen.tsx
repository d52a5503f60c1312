import { Button } from '@mantine/core'
import { IconPlus, IconShieldCheck } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Rule } from '../../../shared/contract/rules.ts'
import { counted } from '../../../shared/text.ts'
import { heldRoute } from '../../../shared/words/held-summary.ts'
import { ruleSentence } from '../../../shared/words/rules.ts'
import { Page, PageBody, Section } from '../../components/page.tsx'
import { SearchBox } from '../../components/search-box.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useRules } from '../../services/reads.ts'
import { useFilters } from '../../services/route.ts'
import { Presets } from './presets.tsx'
import { RuleList } from './rule-list.tsx'

/** With fewer rules than this, they all fit on the screen and a filter is clutter. */
const FILTER_FROM = 10

function Listed({ rules, filter }: { rules: Rule[]; filter: string }): ReactNode {
  const words = filter.toLowerCase().split(/\s+/)
  const shown = rules.filter((rule) => {
    const text = `${ruleSentence(rule)} ${rule.action} ${rule.id}`.toLowerCase()
    return words.every((word) => text.includes(word))
  })
  if (shown.length > 0) return <RuleList rules={shown} />
  if (rules.length > 0) return <Empty title="No rule matches">Try fewer words.</Empty>
  return (
    <Empty icon={IconShieldCheck} title="No rules yet">
      Switch on a preset, or add a rule that denies, limits or asks about the Calls that you choose.
    </Empty>
  )
}

export function RulesScreen(): ReactNode {
  const query = useRules()
  const [{ q = '' }] = useFilters()
  const count = query.isSuccess ? query.data.rules.length : 0
  return (
    <Page
      title="Rules"
      meta={count > 0 && counted(count, 'rule')}
      actions={
        <>
          {(q !== '' || count >= FILTER_FROM) && <SearchBox label="Filter rules" />}
          <Button component={Link} to={heldRoute()} variant="default">
            Held Calls
          </Button>
          <Button component={Link} to="/rules/new" leftSection={<IconPlus size={15} />}>
            Add rule
          </Button>
        </>
      }
    >
      <QueryView query={query}>
        {({ rules }) => (
          <PageBody narrow divided>
            {q === '' && <Presets />}
            <Section
              title="All rules"
              description="A rule never allows more. Deny wins, then a limit that is used up, then ask."
            >
              <Listed rules={rules} filter={q} />
            </Section>
          </PageBody>
        )}
      </QueryView>
    </Page>
  )
}
