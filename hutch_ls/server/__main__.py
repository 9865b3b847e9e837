from hutch_ls.server import main

main()
