from sweep.cli.app import main

main()
