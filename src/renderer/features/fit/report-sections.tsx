import { IconAlertTriangle, IconCircleCheck } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { countedOf, TYPE_WORDS } from '../../../shared/catalog-items.ts'
import type { FitReport, ToolFit } from '../../../shared/contract/fit.ts'
import { FIT_VERDICTS, PROVIDER_NAMES, providerNames } from '../../../shared/providers.ts'
import { counted, formatCount } from '../../../shared/text.ts'
import { Tag } from '../../components/badges.tsx'
import { TextLink } from '../../components/link.tsx'
import { Notice } from '../../components/notice.tsx'
import { Section } from '../../components/page.tsx'
import { routeTo } from '../../services/route.ts'
import { Findings } from './findings.tsx'
import classes from './fit.module.css'

interface Props {
  report: FitReport
}

const MOST_REFUSED_SHOWN = 50

const MEASURES = {
  tools: 'Tools',
  name_characters: 'characters in a name',
  description_characters: 'characters in a description',
}

function ToolLink({ tool }: { tool: ToolFit }): ReactNode {
  const route = routeTo('/catalog', { source: tool.source_id, tool: tool.native_tool_name })
  return (
    <TextLink to={route}>
      <code>{tool.model_tool_name}</code>
    </TextLink>
  )
}

function Share(props: { tokens: number; of: number; children: ReactNode }): ReactNode {
  return (
    <tr>
      <th scope="row">{props.children}</th>
      <td className={classes.bar}>
        <div>
          <span style={{ width: `${(100 * props.tokens) / props.of}%` }} />
        </div>
      </td>
      <td>{formatCount(props.tokens)}</td>
    </tr>
  )
}

function Figures({ heads, children }: { heads: string[]; children: ReactNode }): ReactNode {
  return (
    <table className={classes.figures}>
      <thead>
        <tr>
          {heads.map((head) => (
            <th key={head} scope="col">
              {head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  )
}

export function Cost({ report: { tokens, tool_count, sources, tools } }: Props): ReactNode {
  return (
    <Section
      title="Token cost"
      description={`About ${counted(tokens, 'token')} for ${counted(tool_count, 'Tool')}. This is an estimate: models count differently.`}
    >
      {sources.length > 1 && (
        <Figures heads={['Source', 'Share', 'Tokens']}>
          {sources.map((source) => (
            <Share key={source.source_id} tokens={source.tokens} of={tokens}>
              <TextLink to={routeTo(`/sources/${source.source_id}`, { tab: 'fit' })}>
                {source.source_name}
              </TextLink>{' '}
              <span className={classes.quiet}>{counted(source.tool_count, 'Tool')}</span>
            </Share>
          ))}
        </Figures>
      )}
      <Figures heads={['Costliest Tools', 'Share', 'Tokens']}>
        {tools.slice(0, 5).map((tool) => (
          <Share key={tool.model_tool_name} tokens={tool.tokens} of={tokens}>
            <ToolLink tool={tool} />
          </Share>
        ))}
      </Figures>
    </Section>
  )
}

export function ItemCost({ report: { items, tokens, total_tokens } }: Props): ReactNode {
  const isOfOne = items.every(({ source_id }) => source_id === items[0]?.source_id)
  return (
    <Section
      title="Instructions, prompts and templates"
      description={`About ${counted(total_tokens - tokens, 'token')}, or ${formatCount(total_tokens)} with the Tools. A client may send instructions in each request. The others cost tokens only if it lists them to the model.`}
    >
      <Figures heads={['Beside the Tools', 'Share', 'Tokens']}>
        {items.map(({ source_id: source, source_name, type, count, tokens: own }) => (
          <Share key={`${source} ${type}`} tokens={own} of={total_tokens}>
            <TextLink to={routeTo('/catalog', { type, source })}>
              {type === 'instructions' ? TYPE_WORDS[type].label : countedOf(type, count)}
            </TextLink>{' '}
            {!isOfOne && <span className={classes.quiet}>{source_name}</span>}
          </Share>
        ))}
      </Figures>
    </Section>
  )
}

export function Limits({ report: { limits } }: Props): ReactNode {
  return (
    <Section title="Limits" description="Tools from the client’s other servers count too.">
      {limits
        .filter(({ ok }) => !ok)
        .map(({ message, fix, tools }) => (
          <Notice key={message} tone="yellow" title={message}>
            {fix} {tools.join(', ')}
          </Notice>
        ))}
      <Figures heads={['Limit', 'State', 'Used']}>
        {limits.map(({ of, measure, limit, value, ok }) => (
          <tr key={`${of} ${measure}`}>
            <th scope="row">
              {of}: {formatCount(limit)} {MEASURES[measure]}
            </th>
            <td>
              <Tag tone={ok ? 'green' : 'yellow'} icon={ok ? IconCircleCheck : IconAlertTriangle}>
                {ok ? 'Within' : 'Over'}
              </Tag>
            </td>
            <td>{formatCount(value)}</td>
          </tr>
        ))}
      </Figures>
    </Section>
  )
}

export function Providers({ report: { providers, tools } }: Props): ReactNode {
  const faulted = tools.filter(({ findings }) => findings.length > 0)
  return (
    <Section
      title="Model providers"
      description="How many Tools break each provider’s rules for input schemas."
    >
      <Figures heads={['Provider', FIT_VERDICTS.adapted, FIT_VERDICTS.refused]}>
        {providers.map(({ provider, refused, adapted }) => (
          <tr key={provider}>
            <th scope="row">{PROVIDER_NAMES[provider]}</th>
            <td>{formatCount(adapted)}</td>
            <td>{refused > 0 ? <Tag tone="red">{formatCount(refused)}</Tag> : 0}</td>
          </tr>
        ))}
      </Figures>
      {faulted.slice(0, MOST_REFUSED_SHOWN).map((tool) => (
        <div key={tool.model_tool_name}>
          <ToolLink tool={tool} /> would be refused by{' '}
          {providerNames(tool.findings.flatMap((finding) => finding.providers))}:
          <Findings findings={tool.findings} />
        </div>
      ))}
      {faulted.length > MOST_REFUSED_SHOWN &&
        `And ${counted(faulted.length - MOST_REFUSED_SHOWN, 'more Tool')}, which “toolwatch fit” lists.`}
    </Section>
  )
}
