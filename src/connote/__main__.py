from connote.cli import main

main()
