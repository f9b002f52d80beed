from hsr_cli.cli import main

main()
