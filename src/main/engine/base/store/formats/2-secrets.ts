export const SECRETS_2 = ``
