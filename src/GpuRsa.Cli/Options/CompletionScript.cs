using System.CommandLine;
using System.CommandLine.Completions;

namespace GpuRsa.Cli.Options;

/// <summary>
/// Scripts for shells, each of which looks the next word up in one table made from the commands themselves. The table
/// maps a context to the words that may follow. "gpursa key" gives that command's subcommands or its argument's
/// choices, "gpursa key -" its options, and "gpursa key --to" that option's values. With no words, files are offered.
/// </summary>
internal sealed class CompletionScript
{
    private readonly List<(string Context, string Words)> _table = [];

    public CompletionScript(RootCommand root) => Add("gpursa", root, inherited: []);

    public string Bash => $$"""
        {{PosixLookup}}
        _gpursa() {
          local current=${COMP_WORDS[COMP_CWORD]} before=("${COMP_WORDS[@]:1:COMP_CWORD-1}") word kept=()
          [[ $current == = ]] && current=
          for word in "${before[@]}"; do [[ $word == = ]] || kept+=("$word"); done
          COMPREPLY=($(compgen -W "$(_gpursa_next "$current" "${kept[@]}")" -- "$current"))
        }
        complete -o default -F _gpursa gpursa

        """;

    public string Zsh => $$"""
        {{PosixLookup}}
        _gpursa() {
          local -a before choices
          before=("${(@)words[2,CURRENT-1]}")
          compset -P '--*=' && before+=("${IPREFIX%=}")
          choices=($(_gpursa_next "$PREFIX" "${before[@]}"))
          if (( $#choices )); then compadd -a choices; else _files; fi
        }
        compdef _gpursa gpursa

        """;

    public string PowerShell => $$"""
        Register-ArgumentCompleter -Native -CommandName gpursa -ScriptBlock {
          param($current, $line, $cursor)
          $rows = [System.Collections.Generic.Dictionary[string, string]]::new()
        {{string.Join('\n', _table.Select(entry => $"  $rows['{entry.Context}'] = '{entry.Words}'"))}}
          $command = 'gpursa'
          $last = ''
          $before = $line.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor }
          foreach ($word in $before) {
            $last = $word.Extent.Text
            if ($rows.ContainsKey("$command $last -")) { $command = "$command $last" }
          }
          $key = if ($last -like '-?*' -and $rows.ContainsKey("$command $last")) { "$command $last" }
            elseif ($current -like '-*') { "$command -" }
            else { $command }
          $rows[$key] -split ' ' | Where-Object { $_ -and $_.StartsWith($current) }
        }

        """;

    /// <summary>_gpursa_next takes the word being typed and then those before it, and prints the choices.</summary>
    private string PosixLookup => $$"""
        _gpursa_row() {
          case $1 in
        {{string.Join('\n', _table.Select(entry => $"    '{entry.Context}') printf '%s\\n' '{entry.Words}' ;;"))}}
            *) return 1 ;;
          esac
        }
        _gpursa_next() {
          local current=$1 command=gpursa word= last=
          shift
          for word in "$@"; do
            last=$word
            _gpursa_row "$command $word -" >/dev/null && command="$command $word"
          done
          [[ $last == -?* ]] && _gpursa_row "$command $last" && return
          if [[ $current == -* ]]; then _gpursa_row "$command -"; else _gpursa_row "$command"; fi
        }
        """;

    private static IEnumerable<string> Names(Option option) =>
        option.Aliases.Prepend(option.Name).Where(name => name is ['-', not '?', ..]);

    private static IEnumerable<string> Choices(Symbol symbol) =>
        symbol.GetCompletions(CompletionContext.Empty).Select(item => item.Label);

    private void Add(string context, Command command, Option[] inherited)
    {
        Option[] options = [.. command.Options.Concat(inherited).Where(option => !option.Hidden)];
        Command[] subcommands = [.. command.Subcommands.Where(subcommand => !subcommand.Hidden)];
        IEnumerable<string> subcommandNames = subcommands.Select(subcommand => subcommand.Name);
        AddEntry(context, subcommandNames.Concat(command.Arguments.SelectMany(Choices)));
        AddEntry($"{context} -", options.SelectMany(Names));
        foreach (Option option in options.Where(option => option.Arity.MinimumNumberOfValues > 0))
        {
            foreach (string name in Names(option))
                AddEntry($"{context} {name}", Choices(option));
        }
        foreach (Command subcommand in subcommands)
            Add($"{context} {subcommand.Name}", subcommand, Array.FindAll(options, option => option.Recursive));
    }

    private void AddEntry(string context, IEnumerable<string> words) => _table.Add((context, string.Join(' ', words)));
}
