-c shimdoc -l compat -d 'Take the flags and rules of another tool' -r -f -a "docshtest\t''
text-runner\t''"
complete -c shimdoc -l include -d 'In directories, also read the files that match, such as *.rst or *.t' -r -f
complete -c shimdoc -l exclude -d 'Leave out the documents that match, as a .gitignore line would' -r -f
complete -c shimdoc -l syntax -d 'Read documents as this, whatever their extension; myst leaves reST, AsciiDoc and cram alone: markdown, myst, cram, rst, asciidoc' -r -f -a "markdown\t''
myst\t''
cram\t''
rst\t''
asciidoc\t''"
complete -c shimdoc -l cram-indent -d 'How many spaces start a line of a cram test (default: 2)' -r -f
complete -c shimdoc -s k -l filter -d 'Run only the cases, or else the documents, whose name or path has this text' -r -f
complete -c shimdoc -l tag -d 'Run only the cases and documents that have one of these tags, and none that is given as !NAME' -r -f
complete -c shimdoc -l shard -d 'Run only share I of N of the documents' -r -f
complete -c shimdoc -s l -l language -l run-highlighted-code-fences -d 'Run the fences of this language, such as console; none is a fence without one' -r -f
complete -c shimdoc -l cases -d 'Run each section with a heading of this level as an independent case' -r -f
complete -c shimdoc -l tags -d 'Give a case or document these tags, for --tag to pick' -r -f
complete -c shimdoc -l skip -d 'Skip a whole case or document, for this reason' -r -f
complete -c shimdoc -l page-files -d 'Write the files that a page shows: title, cat, editor, include=PATH or LANG=PATH' -r -f
complete -c shimdoc -l cue -d 'A block after these words is a page file or output, as in \'file=save this as {path}\' and \'output=you should see\'' -r -f
complete -c shimdoc -l prompt -d 'What starts a command, instead of $; three dots stand for any text' -r -f
complete -c shimdoc -l comment -d 'Lines that start so, such as //, are remarks anywhere in a session' -r -f
complete -c shimdoc -l output-language -d 'A fence of this language is the expected output of the block before it; none is a fence without one' -r -f
complete -c shimdoc -l skip-command -d 'Skip the commands whose whole text matches, such as \'sudo *\'' -r -f
complete -c shimdoc -l match -d 'How much of the output the expected lines must cover: head, exact, shown, prefix (default: head)' -r -f -a "head\t''
exact\t''
shown\t''
prefix\t''"
complete -c shimdoc -l stream -d 'Which output is compared: merged, stdout, stderr (default: merged)' -r -f -a "merged\t''
stdout\t''
stderr\t''"
complete -c shimdoc -l tolerate -d 'Accept these kinds of difference in output, with @GLOB only from the commands that match: space, columns, hash, time, duration, version, status' -r -f -a "space\t''
columns\t''
hash\t''
time\t''
duration\t''
version\t''
status\t''"
complete -c shimdoc -l replace -d 'Swap a page\'s placeholder or path in commands and expected output; VALUE may have {workdir} and {home}' -r -f
complete -c shimdoc -l ellipsis -d 'Another spelling of ..., such as [snip]' -r -f
complete -c shimdoc -l exit -d 'The status that commands must have, or any (default: 0)' -r -f
complete -c shimdoc -l timeout -d 'How long one command may take (default: 2m)' -r -f
complete -c shimdoc -l retry -d 'Repeat each command until it passes, for this long' -r -f
complete -c shimdoc -l requires -d 'Skip unless these commands are installed or mocked' -r -f -a "(__fish_complete_command)"
complete -c shimdoc -l os -d 'Skip on any other system: linux, macos' -r -f -a "linux\t''
macos\t''"
complete -c shimdoc -l shell -d 'The shell that runs each document, instead of bash, or of /bin/sh for a cram test: bash, sh, dash, zsh' -r -f -a "bash\t''
sh\t''
dash\t''
zsh\t''"
complete -c shimdoc -l workdir -d 'Where commands run: here (the default, or temp for a document with regions or cases), doc, temp, copy, copy-doc, copy:DIR or a path' -r -F
complete -c shimdoc -l env -d 'Set a variable for the commands' -r -f
complete -c shimdoc -l keep-env -d 'Let this variable survive --clean-env, or keep one of git\'s such as GIT_DIR' -r -f
complete -c shimdoc -l bin-dir -d 'Put the programs under test on PATH: those in a directory, or those that an npm or Python manifest names' -r -F
complete -c shimdoc -l setup -d 'Run this script at the start of every document' -r -F
complete -c shimdoc -l teardown -d 'Run this script at the end of every document, whatever happened' -r -F
complete -c shimdoc -s j -l jobs -d 'How many documents or cases run at once, instead of one for each core' -r -f
complete -c shimdoc -l sandbox-allow -d 'Allow these commands; as a flag it implies --sandbox' -r -f -a "(__fish_complete_command)"
complete -c shimdoc -l sandbox-deny -d 'Refuse these commands or @network, whatever allows them; as a flag it implies --sandbox' -r -f -a "(__fish_complete_command)"
complete -c shimdoc -l sandbox-guard -d 'Whether the sandbox also catches calls that bypass PATH, and changes of modes outside, on Linux: auto, on, off (default: auto)' -r -f -a "auto\t''
on\t''
off\t''"
complete -c shimdoc -l path-changes -d 'Whether a document may change PATH under the sandbox, as a virtual environment does: refuse, follow (default: refuse)' -r -f -a "refuse\t''
follow\t''"
complete -c shimdoc -l isolate -d 'On Linux, give each document a private network (net), confined writes (fs) or a throwaway machine; auto takes the first two where it can, and none lifts what --sandbox and a copy imply: auto, net, fs, machine, none' -r -f -a "auto\t''
net\t''
fs\t''
machine\t''
none\t''"
complete -c shimdoc -l isolate-write -d 'Confine writes, but keep this directory writable' -r -F
complete -c shimdoc -l user -d 'Who commands are in a machine; me, the default, needs sudo for the system\'s files: me, root' -r -f -a "me\t''
root\t''"
complete -c shimdoc -l mocks -d 'Share the executables and .mocks files of this directory among all documents' -r -F
complete -c shimdoc -l record -d 'Run these commands for real, and save their calls as mocks beside each document' -r -f -a "(__fish_complete_command)"
complete -c shimdoc -l site -d 'Whose rules links must work by; auto takes those of a document\'s site, or else GitHub\'s: auto, github, mdbook, mkdocs, docusaurus, vitepress, hugo (default: auto)' -r -f -a "auto\t''
github\t''
mdbook\t''
mkdocs\t''
docusaurus\t''
vitepress\t''
hugo\t''"
complete -c shimdoc -l ignore-link -d 'Skip the links whose target matches' -r -f
complete -c shimdoc -l baseline -d 'Let the known failures that this file lists fail' -r -F
complete -c shimdoc -l format -d 'The report on standard output: pretty, dot, json, tap, junit, github, lcov (default: pretty)' -r -f -a "pretty\t''
dot\t''
json\t''
tap\t''
junit\t''
github\t''
lcov\t''"
complete -c shimdoc -l report -d 'Write a report to a file as well' -r -f
complete -c shimdoc -l coverage -d 'Count which lines run of the bash scripts that match, such as \'bin,*.sh\'' -r -f
complete -c shimdoc -l secret -d 'Keep what this matches out of reports, recordings and updates' -r -f
complete -c shimdoc -l color -d 'When to use colours: auto, always, never (default: auto)' -r -f -a "auto\t''
always\t''
never\t''"
complete -c shimdoc -l failed -d 'Run only what failed last time in this project'
complete -c shimdoc -l allow-empty -d 'Exit with 0 instead of 4 when nothing ran'
complete -c shimdoc -l no-allow-empty -d 'Turn off --allow-empty'
complete -c shimdoc -l run-code-fences -d 'Run the fences that have no language'
complete -c shimdoc -l no-run-code-fences -d 'Turn off --run-code-fences'
complete -c shimdoc -l run-code-blocks -d 'Run indented code blocks'
complete -c shimdoc -l no-run-code-blocks -d 'Turn off --run-code-blocks'
complete -c shimdoc -l scripts -d 'Run selected blocks that have no prompt, as scripts'
complete -c shimdoc -l no-scripts -d 'Turn off --scripts'
complete -c shimdoc -l skip-invalid -d 'Skip a selected block that does not parse, and run the rest'
complete -c shimdoc -l no-skip-invalid -d 'Turn off --skip-invalid'
complete -c shimdoc -l strict -d 'Fail on every warning, unselected session and invalid block'
complete -c shimdoc -l no-strict -d 'Turn off --strict'
complete -c shimdoc -l unordered -d 'Accept the expected lines in any order'
complete -c shimdoc -l no-unordered -d 'Turn off --unordered'
complete -c shimdoc -l raw -d 'Compare output only as it was printed, and not as a terminal shows it'
complete -c shimdoc -l no-raw -d 'Turn off --raw'
complete -c shimdoc -l tty -d 'Run commands on a terminal of 80 by 24'
complete -c shimdoc -l no-tty -d 'Turn off --tty'
complete -c shimdoc -l chain -d 'Run the documents as chapters, with one shell, directory and set of mocks; a section of the rc file has a chain of its own'
complete -c shimdoc -l no-chain -d 'Turn off --chain'
complete -c shimdoc -l clean-env -d 'Keep only PATH, and give commands a fresh HOME and TMPDIR, UTC and C.UTF-8'
complete -c shimdoc -l no-clean-env -d 'Turn off --clean-env'
complete -c shimdoc -l keep-going -d 'Go on with a document after a command failed'
complete -c shimdoc -l no-keep-going -d 'Turn off --keep-going'
complete -c shimdoc -l fail-fast -d 'Start no more documents once one has failed'
complete -c shimdoc -l no-fail-fast -d 'Turn off --fail-fast'
complete -c shimdoc -l parallel -d 'Run documents at once even if they share a working directory'
complete -c shimdoc -l no-parallel -d 'Turn off --parallel'
complete -c shimdoc -l sandbox -d 'Fail a document that calls a command that is neither mocked nor allowed'
complete -c shimdoc -l no-sandbox -d 'Turn off --sandbox'
complete -c shimdoc -l sandbox-audit -d 'Run the real commands, and print the ones that the sandbox would have to allow'
complete -c shimdoc -l links -d 'Check links, images and anchors (default: true)'
complete -c shimdoc -l no-links -d 'Turn off --links'
complete -c shimdoc -l online -d 'Fetch external links too'
complete -c shimdoc -l no-online -d 'Turn off --online'
complete -c shimdoc -l update -d 'Rewrite the expected output of failing commands'
complete -c shimdoc -l update-status -d 'Like --update, and write new exit statuses too'
complete -c shimdoc -l review -d 'Like --update, but ask about each change'
complete -c shimdoc -l write-baseline -d 'Write this run\'s failures to the --baseline file'
complete -c shimdoc -l watch -d 'Run again whenever a file changes'
complete -c shimdoc -l no-watch -d 'Turn off --watch'
complete -c shimdoc -l debug-shell -d 'Open the document\'s live shell at the first failure'
complete -c shimdoc -l no-debug-shell -d 'Turn off --debug-shell'
complete -c shimdoc -s v -l verbose -d 'Show every command with its output'
complete -c shimdoc -l no-verbose -d 'Turn off --verbose'
complete -c shimdoc -s h -l help -d 'Print help'
complete -c shimdoc -s V -l version -d 'Print version'
complete -c shimdoc -n "__fish_shimdoc_needs_command" -a "run" -d 'Run documents and check their links (the default)'
complete -c shimdoc -n "__fish_shimdoc_needs_command" -a "list" -d 'Print each block and whether it would run'
complete -c shimdoc -n "__fish_shimdoc_needs_command" -a "links" -d 'Check only links, images and anchors'
complete -c shimdoc -n "__fish_shimdoc_needs_command" -a "exec" -d 'Run any command, such as a test suite, in the sandbox'
complete -c shimdoc -n "__fish_shimdoc_needs_command" -a "adopt" -d 'Try settings on the pages as they are, and write a .shimdocrc and a baseline for CI'
complete -c shimdoc -n "__fish_shimdoc_needs_command" -a "init" -d 'Guess a safe .shimdocrc, without running anything'
complete -c shimdoc -n "__fish_shimdoc_needs_command" -a "completions" -d 'Print the completions for a shell'
complete -c shimdoc -n "__fish_shimdoc_needs_command" -a "man" -d 'Print the manual page'
