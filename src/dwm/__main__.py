from dwm.cli.main import main

main()
