export const PROVIDERS = ['anthropic', 'openai', 'openai_strict', 'gemini'] as const
export type Provider = (typeof PROVIDERS)[number]

export const PROVIDER_NAMES: Record<Provider, string> = {
  anthropic: 'Anthropic',
  openai: 'OpenAI',
  openai_strict: 'OpenAI strict',
  gemini: 'Gemini',
}

export function providerNames(providers: readonly Provider[]): string {
  return [...new Set(providers)].map((provider) => PROVIDER_NAMES[provider]).join(', ')
}

export const FIT_VERDICTS = {
  refused: 'Would be refused',
  adapted: 'Clients usually adapt this',
} as const
