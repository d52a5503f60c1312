import { Button, Stack, Text, Title } from '@mantine/core'
import { useDocumentTitle } from '@mantine/hooks'
import type { ReactNode } from 'react'
import logo from '../../app/logo.svg'
import { Slot } from '../../app/slot.tsx'
import { TextLink } from '../../components/link.tsx'
import { Card, PageBody } from '../../components/page.tsx'
import { useAction } from '../../services/engine.ts'
import { navigate, routeTo } from '../../services/route.ts'
import { startAdding, useAdding } from '../connection/adding.ts'
import type { Pasted } from '../connection/adding.ts'
import { PasteBox } from '../connection/paste-box.tsx'

export function Welcome(): ReactNode {
  useDocumentTitle('Toolwatch')
  const adding = useAdding()
  const example = useAction('playground.addExample', {
    onSuccess: ({ source_id }) => navigate(routeTo('/playground', { source: source_id })),
  })

  function review(servers: Pasted[]): void {
    Object.assign(adding, startAdding(servers))
    navigate('/sources/new')
  }

  return (
    <PageBody narrow>
      <Stack gap={6} mt="max(0px, 20vh - 110px)">
        <img src={logo} alt="" width={36} height={36} />
        <Title order={1} fz={22} mt="xs">
          Welcome to Toolwatch
        </Title>
        <Text c="dimmed" size="lg">
          Connect your MCP servers once. Toolwatch checks them, gives your agents one gateway to all
          of them, and records how every Call ended.
        </Text>
      </Stack>
      <Stack gap="sm">
        <Card
          title="Add a server"
          description={
            <>
              Paste a URL, a command line or a JSON snippet, or{' '}
              <TextLink to="/sources/new">fill in the form</TextLink>.
            </>
          }
        >
          <PasteBox action="Continue" variant="filled" onRead={review} />
        </Card>
        <Slot name="welcome" props={{}} />
        <Card
          title="No server at hand?"
          description="A small bookshop comes with Toolwatch and works offline. It has Tools, a prompt, resources, and a refund that asks you first."
          actions={
            <Button
              variant="default"
              loading={example.isPending}
              onClick={() => example.mutate({})}
            >
              Try the example server
            </Button>
          }
        />
      </Stack>
    </PageBody>
  )
}
