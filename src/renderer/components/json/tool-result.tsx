import { Anchor, Button, Stack, Text } from '@mantine/core'
import { type ReactNode, useMemo, useState } from 'react'
import { counted } from '../../../shared/text.ts'
import { download } from '../../services/download.ts'
import { showError } from '../../services/toast.ts'
import { TextLink } from '../link.tsx'
import { CodeBlock } from './code-block.tsx'
import { bytesOf, type ResultPart, resultParts } from './result-parts.ts'
import classes from './json.module.css'

const PARTS_AT_A_TIME = 40

function Part({ part }: { part: ResultPart }): ReactNode {
  if ('text' in part) return <CodeBlock text={part.text} isJson={part.kind === 'json'} />
  if (part.kind === 'image')
    return <img className={classes.image} src={part.dataUrl} alt="Returned by the server" />
  return (
    <audio
      className={classes.audio}
      controls
      src={part.dataUrl}
      aria-label="Sound returned by the server"
    />
  )
}

function SaveBlob({ uri, data }: { uri: string; data: string }): ReactNode {
  function save(): void {
    const name = uri
      .split('/')
      .findLast(Boolean)
      ?.replaceAll(/[^\w.-]|^\./g, '_')
    try {
      download(name ?? 'resource', bytesOf(data), 'application/octet-stream')
    } catch {
      showError('This blob is not valid Base64.')
    }
  }
  return (
    <Anchor component="button" size="xs" mr="auto" onClick={save}>
      Save…
    </Anchor>
  )
}

interface ToolResultProps {
  json: string
  /** Where a linked resource can be read. */
  routeOf?: (uri: string) => string
}

/** A Tool's result, block by block. Nothing in it is followed, fetched or read as markup. */
export function ToolResult({ json, routeOf }: ToolResultProps): ReactNode {
  const parts = useMemo(() => resultParts(json), [json])
  const [shown, setShown] = useState(PARTS_AT_A_TIME)
  return (
    <Stack gap="xs">
      {parts.slice(0, shown).map((part, at) => (
        <Stack key={at} gap={4}>
          {part.label !== undefined && (
            <Text size="xs" c="dimmed" truncate>
              {part.link !== undefined && routeOf ? (
                <TextLink to={routeOf(part.link)}>{part.label}</TextLink>
              ) : (
                part.label
              )}
            </Text>
          )}
          <Part part={part} />
          {part.blob && <SaveBlob {...part.blob} />}
        </Stack>
      ))}
      {parts.length > shown && (
        <Button variant="default" size="xs" onClick={() => setShown(shown + PARTS_AT_A_TIME)}>
          Show more ({counted(parts.length - shown, 'block')} left)
        </Button>
      )}
    </Stack>
  )
}
