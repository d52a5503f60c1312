import { Anchor } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link } from 'wouter'

/** A link in text. For a button, use Mantine's with wouter's: `<Button component={Link} to=…>`. */
export function TextLink({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return (
    <Anchor
      component={Link}
      to={to}
      inherit
      underline="not-hover"
      style={{
        textUnderlineOffset: 2,
        textDecorationColor: 'color-mix(in srgb, currentcolor 40%, transparent)',
      }}
    >
      {children}
    </Anchor>
  )
}
