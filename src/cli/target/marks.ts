import type { Target } from '../../shared/contract/target.ts'
import { fieldsIn } from '../../shared/targets/fields.ts'
import { secretNamesIn } from '../../shared/targets/placeholders.ts'
import { wrongUsage } from '../argv.ts'
import type { TargetFlags } from './options.ts'

function simplified(name: string): string {
  return name.replace(/^-+/, '').toLowerCase()
}

/** A value is picked by its variable, flag, header or query key, by its placeholder, or as itself. */
function valuesPicked(target: Target, option: '--secret' | '--plain', picks: string[]): string[] {
  const fields = fieldsIn(target).filter(({ text }) => text !== '')
  return picks.flatMap((pick) => {
    const named = fields.filter(({ name }) => name !== '' && simplified(name) === simplified(pick))
    const others = fields.filter(({ text }) => text === pick || secretNamesIn(text).includes(pick))
    const found = named.length > 0 ? named : others
    // The messages do not repeat `pick`: it may be a secret.
    if (found.length === 0) {
      wrongUsage(`${option} takes a variable, flag, header, query key or value of this Connection.`)
    }
    if (option === '--plain' && found.some(({ kind }) => kind === 'credential')) {
      wrongUsage('A token, an API key, a client secret or a URL’s user info cannot be --plain.')
    }
    return found.map(({ text }) => text)
  })
}

/** Adds what `--secret` and `--plain` say to the marks that `saved` has. */
export function withMarks(target: Target, flags: TargetFlags, saved?: Target): Target {
  const secret = valuesPicked(target, '--secret', flags.secret ?? [])
  const plain = valuesPicked(target, '--plain', flags.plain ?? [])
  if (secret.some((value) => plain.includes(value))) {
    wrongUsage('One value cannot be both --secret and --plain.')
  }
  return {
    ...target,
    secret_values: secret,
    plain_values: [...(saved?.plain_values ?? []), ...plain],
  }
}
