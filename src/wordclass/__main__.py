from wordclass.cli.app import main

main()
