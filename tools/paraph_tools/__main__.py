from paraph_tools.cli.main import main

main()
