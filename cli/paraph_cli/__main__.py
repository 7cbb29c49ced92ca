from paraph_cli.main import main

main()
