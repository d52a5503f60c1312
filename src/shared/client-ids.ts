export const CLIENT_IDS = [
  'claude-desktop',
  'claude-code',
  'cursor',
  'vscode',
  'windsurf',
  'codex',
  'gemini-cli',
  'zed',
  'cline',
] as const
export type ClientId = (typeof CLIENT_IDS)[number]
