import { Command as BaseCommand } from 'commander'

/** A command of `toolwatch`. Its subcommands are of this class too. */
export class Command extends BaseCommand {
  override createCommand(name?: string): Command {
    return new Command(name)
  }

  /** Adds examples to `--help`. Each is what follows the word `toolwatch`. */
  example(...examples: string[]): this {
    const lines = examples.map((example) => `  toolwatch ${example}`).join('\n')
    return this.addHelpText('after', `\nExample${examples.length > 1 ? 's' : ''}:\n${lines}`)
  }

  /** The subcommand `name`, made on first use, so that several files can add to it. */
  group(name: string): Command {
    const made = this.commands.find((command) => command.name() === name)
    return made instanceof Command ? made : this.command(name)
  }
}
