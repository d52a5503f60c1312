import { findProblems } from './find.ts'

addEventListener('message', ({ data }: MessageEvent<[string, string]>) => {
  try {
    postMessage(findProblems(...data))
  } catch {
    postMessage(null)
  }
})
