import { ToolwatchError } from '../../shared/errors.ts'

interface PortChoice {
  port: number
  /** What to do if it cannot be had, naming the setting that chose it. */
  remedy: string
}

/** `--port`, else `TOOLWATCH_PORT`, else the saved setting. */
export function choosePort(
  flag: number | undefined,
  variable: string | undefined,
  saved: number,
): PortChoice {
  if (flag !== undefined) return { port: flag, remedy: 'Choose another with --port.' }
  if (!variable) {
    return {
      port: saved,
      remedy:
        'It is the Port in Settings: free it, or choose another with `toolwatch settings --port N` or TOOLWATCH_PORT.',
    }
  }
  if (/^\d+$/.test(variable) && Number(variable) <= 65_535) {
    return { port: Number(variable), remedy: 'Set TOOLWATCH_PORT to another.' }
  }
  throw new ToolwatchError(
    'invalid_input',
    'TOOLWATCH_PORT must be a whole number from 0 to 65535.',
  )
}
