export async function watchTests(_: object): Promise<void> {}
