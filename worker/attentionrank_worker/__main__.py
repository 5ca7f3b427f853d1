from attentionrank_worker.cli import main

main()
