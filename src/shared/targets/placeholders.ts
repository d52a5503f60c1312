/** A variable in a target: its name, then its default if it has one. */
export const REFERENCE = /\$\{env:([A-Za-z_]\w*)(?::-([^}]*))?\}/g

/** What stands in a target where a stored secret belongs. It captures the secret's name. */
export const PLACEHOLDER = /‹(secret-\d+)›/g

export function placeholderOf(name: string): string {
  return `‹${name}›`
}

/** The first name for a secret that is not taken. */
export function freeSecretName(taken: ReadonlySet<string>): string {
  let number = 1
  while (taken.has(`secret-${number}`)) number++
  return `secret-${number}`
}

/** The variables that a target refers to, as matches of `REFERENCE`. */
export function referencesIn(value: unknown): RegExpExecArray[] {
  return [...JSON.stringify(value ?? null).matchAll(REFERENCE)]
}

/** Whether a client fills this variable in anew for each window. */
export function isWindowVariable(name: string): boolean {
  return /^(?:TOOLWATCH_INPUT_WORKSPACE|CLAUDE_PROJECT_DIR$|WORKSPACE_FOLDER_PATHS$)/.test(name)
}

/** Whether a target, or a part of one, cannot be filled in without a client's window. */
export function refersToWindow(value: unknown): boolean {
  return referencesIn(value).some(
    ([, name = '', fallback]) => fallback === undefined && isWindowVariable(name),
  )
}

/** The stored secrets that a target, or a part of one, points to. */
export function secretNamesIn(value: unknown): string[] {
  return [...JSON.stringify(value).matchAll(PLACEHOLDER)].map(([, name = '']) => name)
}

/** The secret's name, if the text is one placeholder and nothing else. */
export function secretNamedBy(text: string): string | undefined {
  return secretNamesIn(text).find((name) => placeholderOf(name) === text)
}
