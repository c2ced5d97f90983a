from dao.cli.main import main

main()
