from alner_tui.cli import main

main()
