import { IconAdjustments, IconCircleCheck, IconCircleX } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { FitFinding } from '../../../shared/contract/fit.ts'
import { FIT_VERDICTS, PROVIDER_NAMES, PROVIDERS } from '../../../shared/providers.ts'
import { counted } from '../../../shared/text.ts'
import type { SlotProps } from '../../app/feature.ts'
import { Tag } from '../../components/badges.tsx'
import { Section } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { Findings } from './findings.tsx'
import classes from './fit.module.css'

function ProviderRow({ name, findings }: { name: string; findings: FitFinding[] }): ReactNode {
  const [worst] = findings
  if (!worst) {
    return (
      <div className={classes.provider}>
        <span>{name}</span>
        <Tag tone="green" icon={IconCircleCheck}>
          Fits
        </Tag>
      </div>
    )
  }
  const refused = worst.verdict === 'refused'
  return (
    <details open={refused}>
      <summary className={classes.provider}>
        <span>{name}</span>
        <Tag tone={refused ? 'red' : 'gray'} icon={refused ? IconCircleX : IconAdjustments}>
          {FIT_VERDICTS[worst.verdict]}
        </Tag>
      </summary>
      <Findings findings={findings.filter(({ verdict }) => verdict === worst.verdict)} />
    </details>
  )
}

export function ToolFit({ tool }: SlotProps['tool.detail']): ReactNode {
  const input = { source: tool.source_id, native_tool_name: tool.native_tool_name }
  const compatible = tool.reasons.length === 0
  const fit = useEngine('fit.tool', input, ['catalog'], { enabled: compatible })
  if (!compatible) return null
  const cost =
    fit.data && `About ${counted(fit.data.tokens, 'token')} in each request (an estimate).`
  return (
    <Section title="Fit" description={cost}>
      <QueryView query={fit}>
        {({ findings }) => (
          <div>
            {PROVIDERS.map((provider) => (
              <ProviderRow
                key={provider}
                name={PROVIDER_NAMES[provider]}
                findings={findings.filter(({ providers }) => providers.includes(provider))}
              />
            ))}
          </div>
        )}
      </QueryView>
    </Section>
  )
}
