import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'

const folder = process.env.TOOLWATCH_CATALOGS

/** Tool lists captured from real servers; none unless `TOOLWATCH_CATALOGS` names their folder. */
export const realCatalogs = folder
  ? readdirSync(folder)
      .filter((file) => file.endsWith('.json'))
      .map((file) => ({
        name: basename(file, '.json'),
        ...JSON.parse(readFileSync(join(folder, file), 'utf8')),
      }))
  : []
