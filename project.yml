title: tcm_spacy
description: >
  Rebuilds the default pipeline from public corpora (`spacy project assets`, then
  `spacy project run all`), or trains one component on your own data. See docs/training.md.

vars:
  corpora: "assets/corpora"
  runs: "runs"
  # On the command line, put a space before a value that starts with dashes: --vars.train_args " --a b"
  train_args: ""                      # passed to every `spacy train`
  cases_data: "${vars.corpora}"       # or your own JSONL of text and marks
  ner_data: "${vars.corpora}"         # or your own BIO, brat, JSONL or DocBin labels
  words_data: "${vars.corpora}"       # or a file of words with spaces between them
  context_args: " --corpora ${vars.corpora}"  # or " --written FILE", with your own marked sentences
  mining_data: "${vars.runs}/corpus/yian/train.jsonl"
  ner_model: "${vars.runs}/ner_hospital/model-last"
  syndrome_model: "${vars.runs}/syndrome/pipeline"
  package_build: "wheel"
  books: "${vars.corpora}/corpus"            # or your own books and exports
  corpus_args: ""                     # such as " --text-column 病案"
  gpu_id: -1                          # 0 trains the teachers and their students on the first GPU
  pretrain_config: "paper"
  pretrain_args: "--set whole_terms=true --set epochs=8"   # what the shipped weights' teacher had; wants a GPU
  base_encoder: "google-bert/bert-base-chinese"
  ner_teach_args: ""                  # " --parts 10" labels a tenth of the text
  quantities_data: "${vars.corpora}"
  quantities_treebank: "${vars.corpora}/syntax/ud_gsd_r1.4"
  quantities_convert_args: ""
  quantities_parser_args: ""
  syndrome_data: "${vars.corpora}"
  syndrome_records: "assets/samples/syndrome_records.csv"
  syndrome_columns: ""      # such as "--text-column 四诊 --syndrome-column 证型 --group-column 医生"
  syndrome_teach_args: ""
  syndrome_rules_args: ""
  depression_data: "${vars.corpora}"
  depression_seeds: "tcm_spacy/components/depression/data/seeds.tsv"
  depression_encoder: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
  depression_tune_args: "--steps 250"
  depression_cohort: "${vars.corpora}"  # or "FILE --label-column NAME"
  depression_compared: "literal word2vec doc2vec untuned"
  depression_compare_args: "--corpora ${vars.corpora}"
  intent_data: "${vars.corpora}"
  intent_convert_args: ""             # such as " --statements records.csv"
  intent_encoder: "google-bert/bert-base-chinese"

directories: ["runs"]

workflows:
  all: [cases-convert, cases-train, corpus, segmenter, context-train, ner-convert, pretrain, ner-teacher, ner-teach, ner-distil, ner-hospital,
    quantities-convert, quantities-parser, quantities-train, quantities-linker, syndrome-convert, syndrome-vectors, syndrome-train, syndrome-teach, syndrome-distil, syndrome-rules,
    depression-convert, depression-tune, depression-teach, depression-train, depression-triggers, depression-calibrate, depression-screen,
    intent-convert, intent-transformer-stage1, intent-transformer-stage2, intent-more-teachers, intent-distil, intent-stage1, intent-stage2, intent-calibrate, intent-evaluate,
    assemble, evaluate, package]
  smoke: [smoke-run]
  smoke-steps: [cases-convert, cases-train, corpus, segmenter, context-train, mine-terms, ner-convert, ner-train, pretrain, ner-teacher, ner-teach, ner-distil,
    quantities-convert, quantities-parser, quantities-train, quantities-own-linker, quantities-linker, syndrome-own-convert, syndrome-own-vectors, syndrome-own-train, syndrome-own-rules,
    depression-convert, depression-tune, depression-teach, depression-train, depression-triggers, depression-calibrate, depression-screen,
    intent-convert, intent-transformer-stage1, intent-transformer-stage2, intent-distil, intent-stage1, intent-stage2, intent-calibrate, intent-evaluate,
    assemble, evaluate, package]
  cases: [cases-convert, cases-train, cases-evaluate]
  ner: [ner-convert, ner-train, ner-evaluate]
  codes: [codes-fit, codes-evaluate]
  medications: [medications-fit, medications-evaluate]
  encoder: [corpus, pretrain]
  distil: [corpus, ner-convert, pretrain, ner-teacher, ner-teach, ner-distil]
  quantities: [quantities-convert, quantities-parser, quantities-train, quantities-linker]
  quantities-own: [quantities-convert, quantities-train, quantities-own-linker]
  syndrome: [corpus, syndrome-convert, syndrome-vectors, syndrome-train, syndrome-teach, syndrome-distil, syndrome-rules]
  syndrome-own: [syndrome-own-convert, syndrome-own-vectors, syndrome-own-train, syndrome-own-rules]
  depression-own: [depression-convert, depression-tune, depression-teach, depression-train, depression-triggers, depression-calibrate]
  depression: [corpus, depression-convert, depression-tune, depression-teach, depression-train, depression-triggers, depression-calibrate, depression-screen]
  intent: [intent-convert, intent-transformer-stage1, intent-transformer-stage2, intent-distil, intent-stage1, intent-stage2, intent-calibrate, intent-evaluate]
  intent-default: [corpus, intent-convert, intent-transformer-stage1, intent-transformer-stage2, intent-more-teachers, intent-distil, intent-stage1, intent-stage2, intent-calibrate, intent-evaluate]

commands:
  # The whole pipeline
  - name: assemble
    help: "Put the trained and the rule components together"
    script:
      - >-
        python -m tcm_spacy.cli train assemble ${vars.runs}/pipeline
        ${vars.runs}/cases/model-best:tcm_cases tcm_sections ${vars.ner_model}:tcm_ner tcm_terms tcm_context
        ${vars.runs}/quantities/model-best:tcm_quantities
        ${vars.runs}/quantity_linker/model-best:tcm_quantity_linker tcm_prescriptions tcm_codes tcm_medications
        ${vars.syndrome_model}:tcm_syndrome ${vars.syndrome_model}:tcm_syndrome_rules
        ${vars.runs}/depression/model-best:tcm_depression ${vars.runs}/intent/model-best:tcm_intent
    deps: ["${vars.ner_model}/tcm_ner", "${vars.runs}/quantities/model-best", "${vars.runs}/quantity_linker/model-best", "${vars.syndrome_model}/tcm_syndrome", "${vars.runs}/depression/model-best", "${vars.runs}/intent/model-best"]
    outputs: ["${vars.runs}/pipeline"]
  - name: evaluate
    help: "Score the assembled pipeline's entities; each other component has its own step"
    script:
      - "python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/pipeline ${vars.runs}/corpus/ner/dev.spacy --output ${vars.runs}/scores.json"
    deps: ["${vars.runs}/pipeline", "${vars.runs}/corpus/ner/dev.spacy"]
    outputs: ["${vars.runs}/scores.json"]
  - name: package
    help: "Build the assembled pipeline as zh_tcm_custom, to install and load by that name"
    script:
      - "python -m spacy package ${vars.runs}/pipeline ${vars.runs} --name tcm_custom --version 0.1.0 --build ${vars.package_build} --force"
    deps: ["${vars.runs}/pipeline"]
    outputs: ["${vars.runs}/zh_tcm_custom-0.1.0"]
  - name: ship
    help: "Make the assembled pipeline this checkout's default"
    script:
      - "python -m tcm_spacy.cli train assemble tcm_spacy/pipeline --base ${vars.runs}/pipeline"
    deps: ["${vars.runs}/pipeline"]
  - name: ship-segmenter
    help: "Make the trained word-boundary model this checkout's"
    script:
      - python -c "import shutil; shutil.copy('${vars.runs}/boundaries.safetensors', 'tcm_spacy/text/data')"
    deps: ["${vars.runs}/boundaries.safetensors"]
  - name: smoke-run
    help: "Run the steps offline, for a few updates, on the samples"
    script:
      - >-
        python -m spacy project run smoke-steps . --force
        --vars.runs=runs/smoke
        --vars.train_args ' --training.max_steps 2 --training.eval_frequency 1'
        --vars.package_build=none --vars.ner_model=runs/smoke/ner_distilled/model-best
        --vars.books=assets/samples/case_book.txt
        --vars.cases_data=assets/samples/cases.jsonl
        --vars.context_args ' --written assets/labels/context_written.txt'
        --vars.words_data=assets/samples/words.txt
        --vars.ner_data=assets/samples/entities.jsonl
        --vars.pretrain_args ' --set base=assets/samples/tiny_bert --set from_scratch=true --set layers=1 --set length=32 --set batch_size=4 --set epochs=1 --set loaders=0 --set new_character_count=1 --set held_out_examples=16'
        --vars.quantities_data=assets/samples/quantities.jsonl
        --vars.quantities_treebank=assets/samples/trees.conllu
        --vars.quantities_convert_args ' --generated 40'
        --vars.quantities_parser_args ' --components.parser.min_action_freq 1'
        --vars.syndrome_columns ' --group-column 医生' --vars.syndrome_rules_args ' --trees 5'
        --vars.syndrome_model=runs/smoke/syndrome_own/pipeline
        --vars.depression_data=assets/samples/depression.jsonl
        --vars.depression_encoder=runs/smoke/encoder --vars.depression_tune_args ' --steps 2'
        --vars.depression_cohort 'assets/samples/depression_cohort.csv --label-column diagnosed'
        --vars.intent_data=assets/samples/intents.csv --vars.intent_encoder=runs/smoke/encoder
        --vars.intent_convert_args ' --statements assets/samples/records.csv --statements assets/labels/intent_remarks.jsonl'

  # Cases, visits and lists of herbs
  - name: cases-convert
    help: "Join the case labels to their passages"
    script:
      - "python -m tcm_spacy.components.cases.training.convert ${vars.cases_data} ${vars.runs}/corpus/cases"
    deps: ["${vars.cases_data}", "assets/labels/cases.jsonl", "assets/labels/cases_written.jsonl"]
    outputs: ["${vars.runs}/corpus/cases"]
  - name: cases-train
    help: "Train tcm_cases"
    script:
      - "python -m spacy train configs/cases.cfg -o ${vars.runs}/cases --paths.train ${vars.runs}/corpus/cases/train.jsonl --paths.dev ${vars.runs}/corpus/cases/dev.jsonl ${vars.train_args}"
    deps: ["configs/cases.cfg", "${vars.runs}/corpus/cases"]
    outputs: ["${vars.runs}/cases/model-best"]
  - name: cases-evaluate
    help: "Score it on whole cases of the books that were kept apart"
    script:
      - "python -m tcm_spacy.components.cases.training.evaluate ${vars.runs}/cases/model-best ${vars.runs}/corpus/cases/test.jsonl"
    deps: ["${vars.runs}/cases/model-best"]

  # Words and entities
  - name: segmenter
    help: "Train the tokenizer's word-boundary model"
    script:
      - "python -m tcm_spacy.cli train words '${vars.words_data}' ${vars.runs}/boundaries.safetensors"
    deps: ["${vars.words_data}"]
    outputs: ["${vars.runs}/boundaries.safetensors"]
  - name: context-train
    help: "Fit the two classifiers of tcm_context; copy the tables into its data folder to use them"
    script:
      - "python -m tcm_spacy.components.context.training.fit ${vars.runs}/context ${vars.context_args}"
    deps: ["assets/labels/context.jsonl", "assets/labels/context_written.txt"]
    outputs: ["${vars.runs}/context/subject_weights.tsv", "${vars.runs}/context/list_weights.tsv"]
  - name: mine-terms
    help: "List phrases of mining_data that the lexicon lacks"
    script:
      - "python -m tcm_spacy.cli train terms '${vars.mining_data}' ${vars.runs}/new_terms.tsv"
    deps: ["${vars.mining_data}"]
    outputs: ["${vars.runs}/new_terms.tsv"]
  - name: codes-fit
    help: "Fit the ranking of codes; to ship it, copy it to tcm_spacy/components/codes/data/"
    script:
      - "python -m tcm_spacy.components.codes.training.ranking fit ${vars.corpora}/codes/icd10.xlsx ${vars.corpora}/codes/CHIP-CDN_train.json ${vars.runs}/codes/ranking.tsv"
    outputs: ["${vars.runs}/codes/ranking.tsv"]
  - name: codes-evaluate
    help: "Score the shipped ranking of codes, and TF-IDF"
    script:
      - "python -m tcm_spacy.components.codes.training.ranking evaluate ${vars.corpora}/codes/icd10.xlsx ${vars.corpora}/codes/CHIP-CDN_train.json"
  - name: medications-fit
    help: "Fit the model of a drug's status; to ship it, copy it to tcm_spacy/components/medications/data/"
    script:
      - "python -m tcm_spacy.components.medications.training.status fit assets/labels/medications.jsonl ${vars.runs}/medications/status.tsv --corpora ${vars.corpora}"
    deps: ["assets/labels/medications.jsonl"]
    outputs: ["${vars.runs}/medications/status.tsv"]
  - name: medications-evaluate
    help: "Score the shipped statuses and routes, and the rules alone"
    script:
      - "python -m tcm_spacy.components.medications.training.status evaluate assets/labels/medications.jsonl --corpora ${vars.corpora}"
  - name: ner-convert
    help: "Convert the entity labels of ner_data"
    script:
      - "python -m tcm_spacy.cli train convert '${vars.ner_data}' ${vars.runs}/corpus/ner --unlabelled ${vars.runs}/corpus/yian/train.jsonl"
    deps: ["${vars.ner_data}", "assets/labels/entities.jsonl"]
    outputs: ["${vars.runs}/corpus/ner/train", "${vars.runs}/corpus/ner/dev.spacy"]
  - name: ner-train
    help: "Train the small tcm_ner on those labels, without a teacher"
    script:
      - "python -m spacy train configs/ner.cfg -o ${vars.runs}/ner --paths.train ${vars.runs}/corpus/ner/train --paths.dev ${vars.runs}/corpus/ner/dev.spacy ${vars.train_args}"
    deps: ["configs/ner.cfg", "${vars.runs}/corpus/ner/train"]
    outputs: ["${vars.runs}/ner/model-best"]
  - name: ner-evaluate
    help: "Score it, also on mentions that training never had"
    script:
      - "python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/ner/model-best ${vars.runs}/corpus/ner/dev.spacy --train ${vars.runs}/corpus/ner/train"
    deps: ["${vars.runs}/ner/model-best"]
  - name: lexicon-coverage
    help: "Say how many mentions of each NER corpus the lexicon knows"
    script:
      - "python -m tcm_spacy.components.entities.training.coverage ${vars.runs}/corpus/ner/train"
    deps: ["${vars.runs}/corpus/ner/train"]

  # The case corpus, its encoder, and the teacher of tcm_ner
  - name: corpus
    help: "Clean books and exports into unlabelled cases, split 8:1:1"
    script:
      - "python -m tcm_spacy.cli train corpus '${vars.books}' ${vars.runs}/corpus/yian ${vars.corpus_args}"
    deps: ["${vars.books}"]
    outputs: ["${vars.runs}/corpus/yian/train.jsonl", "${vars.runs}/corpus/yian/dev.jsonl", "${vars.runs}/corpus/yian/test.jsonl"]
  - name: pretrain
    help: "Pre-train BERT-base on the cases. Run it again to resume"
    script:
      - "python -m tcm_spacy.cli train encoder --config ${vars.pretrain_config} ${vars.runs}/corpus/yian ${vars.runs}/encoder ${vars.pretrain_args}"
    deps: ["${vars.runs}/corpus/yian/train.jsonl"]
    outputs: ["${vars.runs}/encoder/model.safetensors"]
  - name: pretrain-two-cores
    help: "Pre-train a four-layer BERT for an hour on a CPU. Run it again to resume"
    script:
      - "python -m tcm_spacy.cli train encoder ${vars.runs}/corpus/yian ${vars.runs}/encoder_two_cores"
    deps: ["${vars.runs}/corpus/yian/train.jsonl"]
    outputs: ["${vars.runs}/encoder_two_cores/model.safetensors"]
  - name: ner-teacher
    help: "Train BERT-BiLSTM-CRF on the labelled passages"
    script:
      - "python -m spacy train configs/ner_teacher.cfg -o ${vars.runs}/ner_teacher --gpu-id ${vars.gpu_id} --paths.encoder ${vars.runs}/encoder --paths.train ${vars.runs}/corpus/ner/train/labelled.spacy --paths.dev ${vars.runs}/corpus/ner/dev.spacy ${vars.train_args}"
    deps: ["configs/ner_teacher.cfg", "${vars.runs}/encoder/model.safetensors", "${vars.runs}/corpus/ner/train/labelled.spacy"]
    outputs: ["${vars.runs}/ner_teacher/model-best"]
  - name: ner-teach
    help: "Let the teacher label the unlabelled text"
    script:
      - "python -m tcm_spacy.cli train teach ${vars.runs}/corpus/yian ${vars.runs}/corpus/taught/0.spacy --labels '${vars.ner_data}' --teacher ${vars.runs}/ner_teacher/model-best --dev ${vars.runs}/corpus/ner/dev.spacy --gpu-id ${vars.gpu_id} ${vars.ner_teach_args}"
    deps: ["${vars.runs}/ner_teacher/model-best", "${vars.runs}/corpus/yian/train.jsonl"]
    outputs: ["${vars.runs}/corpus/taught/0.spacy"]
  - name: ner-distil
    help: "Train the default tcm_ner on the labelled passages and the teacher's labels"
    script:
      - "python -m spacy train configs/ner_distilled.cfg -o ${vars.runs}/ner_distilled --gpu-id ${vars.gpu_id} --paths.train ${vars.runs}/corpus/ner/train/labelled.spacy --paths.extra ${vars.runs}/corpus/taught --paths.dev ${vars.runs}/corpus/ner/dev.spacy ${vars.train_args}"
    deps: ["configs/ner_distilled.cfg", "${vars.runs}/corpus/taught/0.spacy", "${vars.runs}/corpus/ner/train/labelled.spacy"]
    outputs: ["${vars.runs}/ner_distilled/model-best"]
  - name: ner-hospital
    help: "Teach it drugs, operations and tests, in two rounds; the first labels notes for the second"
    script:
      - "python -m tcm_spacy.components.entities.training.hospital ${vars.corpora} ${vars.runs}/corpus/yian/train.jsonl ${vars.runs}/corpus/hospital --base ${vars.runs}/ner_distilled/model-best --note-reader ${vars.runs}/ner_distilled/model-best"
      - "python -m spacy train configs/ner_hospital.cfg -o ${vars.runs}/ner_hospital_1 --paths.base ${vars.runs}/ner_distilled/model-best --paths.data ${vars.runs}/corpus/hospital --training.max_steps 900 --training.eval_frequency 300"
      - "python -m tcm_spacy.components.entities.training.hospital ${vars.corpora} ${vars.runs}/corpus/yian/train.jsonl ${vars.runs}/corpus/hospital --base ${vars.runs}/ner_distilled/model-best --note-reader ${vars.runs}/ner_hospital_1/model-last"
      - "python -m spacy train configs/ner_hospital.cfg -o ${vars.runs}/ner_hospital --paths.base ${vars.runs}/ner_hospital_1/model-last --paths.data ${vars.runs}/corpus/hospital"
    deps: ["configs/ner_hospital.cfg", "${vars.runs}/ner_distilled/model-best"]
    outputs: ["${vars.runs}/ner_hospital/model-last"]
  - name: ner-compare
    help: "Train and score the paper's four recognisers, and our best small and large ones, on tcm_bio"
    script:
      - "python -m spacy train configs/ner_bilstm.cfg -o ${vars.runs}/tcm_bio/bilstm --paths.train ${vars.runs}/corpus/ner/tcm_bio/train.spacy --paths.dev ${vars.runs}/corpus/ner/tcm_bio/dev.spacy --components.tcm_ner.model.@architectures tcm_spacy.BiLSTMSoftmax.v1 ${vars.train_args}"
      - "python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/bilstm/model-best ${vars.runs}/corpus/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/bilstm/test.json"
      - "python -m spacy train configs/ner_bilstm.cfg -o ${vars.runs}/tcm_bio/bilstm_crf --paths.train ${vars.runs}/corpus/ner/tcm_bio/train.spacy --paths.dev ${vars.runs}/corpus/ner/tcm_bio/dev.spacy ${vars.train_args}"
      - "python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/bilstm_crf/model-best ${vars.runs}/corpus/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/bilstm_crf/test.json"
      - "python -m spacy train configs/ner_tcm_bio.cfg -o ${vars.runs}/tcm_bio/small --paths.train ${vars.runs}/corpus/ner/tcm_bio/train.spacy --paths.dev ${vars.runs}/corpus/ner/tcm_bio/dev.spacy ${vars.train_args}"
      - "python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/small/model-best ${vars.runs}/corpus/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/small/test.json"
      - "python -m spacy train configs/ner_transformer.cfg -o ${vars.runs}/tcm_bio/bert --gpu-id ${vars.gpu_id} --paths.train ${vars.runs}/corpus/ner/tcm_bio/train.spacy --paths.dev ${vars.runs}/corpus/ner/tcm_bio/dev.spacy --paths.encoder ${vars.base_encoder} ${vars.train_args}"
      - "python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/bert/model-best ${vars.runs}/corpus/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/bert/test.json"
      - "python -m spacy train configs/ner_transformer.cfg -o ${vars.runs}/tcm_bio/domain_bert --gpu-id ${vars.gpu_id} --paths.train ${vars.runs}/corpus/ner/tcm_bio/train.spacy --paths.dev ${vars.runs}/corpus/ner/tcm_bio/dev.spacy --paths.encoder ${vars.runs}/encoder ${vars.train_args}"
      - "python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/domain_bert/model-best ${vars.runs}/corpus/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/domain_bert/test.json"
      - "python -m spacy train configs/ner_transformer.cfg -o ${vars.runs}/tcm_bio/best --gpu-id ${vars.gpu_id} --paths.train ${vars.runs}/corpus/ner/tcm_bio/train.spacy --paths.dev ${vars.runs}/corpus/ner/tcm_bio/dev.spacy --paths.encoder ${vars.base_encoder} --training.max_steps 1800 --training.eval_frequency 300 --training.optimizer.learn_rate.initial_rate 0.00008 --components.tcm_ner.model.dropout 0.4 --components.tcm_ner.model.learn_rate_scale 15 ${vars.train_args}"
      - "python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/best/model-best ${vars.runs}/corpus/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/best/test.json"
    deps: ["${vars.runs}/corpus/ner/tcm_bio/train.spacy", "${vars.runs}/encoder/model.safetensors"]
    outputs: ["${vars.runs}/tcm_bio"]
  - name: ner-speed
    help: "Time the default tcm_ner against BERT-BiLSTM-CRF"
    script:
      - "python benchmarks/ner_speed.py ${vars.runs}/corpus/yian/test.jsonl tcm_spacy configs/ner_transformer.cfg --cases 32"
    deps: ["${vars.runs}/corpus/yian/test.jsonl"]
  - name: transformer-pipeline
    help: "Train a pipeline on one shared transformer, and build it as a wheel"
    script:
      - "python -m spacy train configs/pipeline_transformer.cfg -o ${vars.runs}/pipeline_transformer --gpu-id ${vars.gpu_id} --paths.encoder ${vars.runs}/encoder --paths.train ${vars.runs}/corpus/ner/train/labelled.spacy --paths.dev ${vars.runs}/corpus/ner/dev.spacy ${vars.train_args}"
      - "python -m spacy package ${vars.runs}/pipeline_transformer/model-best ${vars.runs} --name tcm_trf --version 0.1.0 --build wheel --force"
    deps: ["configs/pipeline_transformer.cfg", "${vars.runs}/encoder/model.safetensors", "${vars.runs}/corpus/ner/train/labelled.spacy"]
    outputs: ["${vars.runs}/zh_tcm_trf-0.1.0/dist"]

  # Measurements
  - name: quantities-convert
    help: "Build the link corpus"
    script:
      - "python -m tcm_spacy.components.quantities.training.convert '${vars.quantities_data}' ${vars.runs}/corpus/quantities ${vars.quantities_convert_args}"
    deps: ["${vars.quantities_data}", "assets/labels/quantities_train.jsonl", "assets/labels/quantities_dev.jsonl", "assets/labels/quantities_test.jsonl", "tcm_spacy/components/quantities/data/quantity_templates.tsv", "tcm_spacy/components/quantities/data/quantity_words.tsv"]
    outputs: ["${vars.runs}/corpus/quantities/train.jsonl", "${vars.runs}/corpus/quantities/dev.jsonl", "${vars.runs}/corpus/quantities/test.jsonl"]
  - name: quantities-parser
    help: "Carry the treebank over to our words, and train the linker's own parser on it"
    script:
      - "python -m tcm_spacy.components.quantities.training.treebank '${vars.quantities_treebank}' ${vars.runs}/corpus/quantities"
      - "python -m spacy train configs/quantity_parser.cfg -o ${vars.runs}/quantity_parser --paths.train ${vars.runs}/corpus/quantities/trees_train.spacy --paths.dev ${vars.runs}/corpus/quantities/trees_dev.spacy ${vars.quantities_parser_args} ${vars.train_args}"
    deps: ["configs/quantity_parser.cfg", "${vars.quantities_treebank}"]
    outputs: ["${vars.runs}/quantity_parser/model-best"]
  - name: quantities-train
    help: "Train RPA-GRU"
    script:
      - "python -m spacy train configs/quantities.cfg -o ${vars.runs}/quantities --paths.train ${vars.runs}/corpus/quantities/train.jsonl --paths.dev ${vars.runs}/corpus/quantities/dev.jsonl ${vars.train_args}"
    deps: ["configs/quantities.cfg", "${vars.runs}/corpus/quantities/train.jsonl"]
    outputs: ["${vars.runs}/quantities/model-best"]
  - name: quantities-linker
    help: "Train GATM on the pruned tree"
    script:
      - "python -m spacy train configs/quantity_linker.cfg -o ${vars.runs}/quantity_linker --paths.train ${vars.runs}/corpus/quantities/train.jsonl --paths.dev ${vars.runs}/corpus/quantities/dev.jsonl --paths.parser ${vars.runs}/quantity_parser/model-best ${vars.train_args}"
    deps: ["configs/quantity_linker.cfg", "${vars.runs}/corpus/quantities/train.jsonl", "${vars.runs}/quantity_parser/model-best"]
    outputs: ["${vars.runs}/quantity_linker/model-best"]
  - name: quantities-own-linker
    help: "Train GATM with the default's parser, which needs no treebank"
    script:
      - "python -m spacy train configs/quantity_linker.cfg -o ${vars.runs}/quantity_linker --paths.train ${vars.runs}/corpus/quantities/train.jsonl --paths.dev ${vars.runs}/corpus/quantities/dev.jsonl --paths.parser tcm_spacy ${vars.train_args}"
    deps: ["configs/quantity_linker.cfg", "${vars.runs}/corpus/quantities/train.jsonl"]
    outputs: ["${vars.runs}/quantity_linker/model-best"]
  - name: quantities-evaluate
    help: "Compare the grammar, the models and the default, the full tree and the pruned; check numerals"
    script:
      - "python -m spacy train configs/quantity_linker.cfg -o ${vars.runs}/quantity_linker_full_tree --paths.train ${vars.runs}/corpus/quantities/train.jsonl --paths.dev ${vars.runs}/corpus/quantities/dev.jsonl --paths.parser ${vars.runs}/quantity_parser/model-best --components.tcm_quantity_linker.model.prune false ${vars.train_args}"
      - "python -m tcm_spacy.components.quantities.training.evaluate ${vars.runs}/corpus/quantities/test.jsonl --linker ${vars.runs}/quantity_linker_full_tree/model-best"
      - "python benchmarks/numerals.py ${vars.corpora}/quantity/recognizers_text"
    deps: ["${vars.runs}/corpus/quantities/test.jsonl", "${vars.runs}/quantity_parser/model-best"]

  # Syndrome elements
  - name: syndrome-convert
    help: "Label the public cases and descriptions with elements, less anything like a test text"
    script:
      - "python -m tcm_spacy.components.syndrome.training.convert ${vars.syndrome_data} ${vars.runs}/corpus/syndrome --unlabelled ${vars.runs}/corpus/yian/train.jsonl"
    deps: ["${vars.runs}/corpus/yian/train.jsonl", "tcm_spacy/components/syndrome/data/syndrome_elements.tsv", "assets/labels/syndrome_vignettes.tsv", "assets/labels/syndrome_outpatients.tsv", "assets/labels/syndrome_descriptions.jsonl", "assets/labels/syndrome_cases.jsonl", "assets/labels/syndrome_diseases.tsv"]
    outputs: ["${vars.runs}/corpus/syndrome/train.jsonl", "${vars.runs}/corpus/syndrome/dev.jsonl", "${vars.runs}/corpus/syndrome/test.jsonl"]
  - name: syndrome-vectors
    help: "Train Word2Vec on the findings of the case corpus"
    script:
      - "python -m tcm_spacy.components.syndrome.training.vectors ${vars.runs}/corpus/yian/train.jsonl ${vars.runs}/corpus/syndrome/vectors.txt"
    deps: ["${vars.runs}/corpus/yian/train.jsonl"]
    outputs: ["${vars.runs}/corpus/syndrome/vectors.txt"]
  - name: syndrome-train
    help: "Train SAML"
    script:
      - "python -m spacy train configs/syndrome.cfg -o ${vars.runs}/syndrome --paths.train ${vars.runs}/corpus/syndrome/train.jsonl --paths.dev ${vars.runs}/corpus/syndrome/dev.jsonl --paths.word_vectors ${vars.runs}/corpus/syndrome/vectors.txt --training.max_steps 1200 ${vars.train_args}"
    deps: ["configs/syndrome.cfg", "${vars.runs}/corpus/syndrome/train.jsonl", "${vars.runs}/corpus/syndrome/vectors.txt"]
    outputs: ["${vars.runs}/syndrome/model-last"]
  - name: syndrome-teach
    help: "Let SAML and TF-IDF label the case corpus, and mixtures of the training records"
    script:
      - "python -m tcm_spacy.components.syndrome.training.distil ${vars.runs}/syndrome/model-last ${vars.runs}/corpus/syndrome ${vars.runs}/corpus/yian/train.jsonl ${vars.corpora}/syntax/ud_gsd_r1.4/zh-ud-train.conllu ${vars.syndrome_teach_args}"
    deps: ["${vars.runs}/syndrome/model-last", "${vars.runs}/corpus/yian/train.jsonl"]
    outputs: ["${vars.runs}/corpus/syndrome/distilled.jsonl"]
  - name: syndrome-distil
    help: "Train the default SAML on the labels and the teachers' scores, which need less dropout"
    script:
      - >-
        python -m spacy train configs/syndrome.cfg -o ${vars.runs}/syndrome_distilled
        --paths.train ${vars.runs}/corpus/syndrome/distilled.jsonl --paths.dev ${vars.runs}/corpus/syndrome/dev.jsonl
        --paths.word_vectors ${vars.runs}/corpus/syndrome/vectors.txt
        --training.max_steps 3000 --training.optimizer.L2 0.02 --training.optimizer.learn_rate.initial_rate 0.008
        --components.tcm_syndrome.model.row_dropout 0.05 --components.tcm_syndrome.model.dropout 0.0
        --components.tcm_syndrome.clause_dropout 0.0 --components.tcm_syndrome.threshold 0.425 ${vars.train_args}
    deps: ["configs/syndrome.cfg", "${vars.runs}/corpus/syndrome/distilled.jsonl"]
    outputs: ["${vars.runs}/syndrome_distilled/model-last"]
  - name: syndrome-rules
    help: "Grow the forests and extract their rules"
    script:
      - "python -m tcm_spacy.components.syndrome.training.rules ${vars.runs}/syndrome_distilled/model-last ${vars.runs}/corpus/syndrome ${vars.runs}/syndrome/pipeline --teacher ${vars.runs}/syndrome/model-last ${vars.syndrome_rules_args}"
    deps: ["${vars.runs}/syndrome_distilled/model-last"]
    outputs: ["${vars.runs}/syndrome/pipeline"]
  - name: syndrome-evaluate
    help: "Name coverage, the table of models, the evidence test and cross-validation on the TCM-SD sample"
    script:
      - "python -m tcm_spacy.components.syndrome.training.evaluate coverage ${vars.corpora}"
      - "python -m tcm_spacy.components.syndrome.training.evaluate table ${vars.runs}/syndrome/pipeline ${vars.runs}/syndrome/model-last ${vars.runs}/corpus/syndrome"
      - "python -m tcm_spacy.components.syndrome.training.evaluate evidence ${vars.runs}/syndrome/pipeline ${vars.runs}/corpus/syndrome"
      - "python -m tcm_spacy.components.syndrome.training.evaluate cross-validate configs/syndrome.cfg ${vars.corpora} ${vars.runs}/corpus/syndrome/vectors.txt"
    deps: ["${vars.runs}/syndrome/pipeline"]
  - name: syndrome-own-convert
    help: "Label your table's records (syndrome_records) by splitting their syndrome names"
    script:
      - "python -m tcm_spacy.components.syndrome.training.convert '${vars.syndrome_records}' ${vars.runs}/syndrome_own ${vars.syndrome_columns}"
    deps: ["${vars.syndrome_records}", "tcm_spacy/components/syndrome/data/syndrome_elements.tsv"]
    outputs: ["${vars.runs}/syndrome_own/train.jsonl", "${vars.runs}/syndrome_own/dev.jsonl", "${vars.runs}/syndrome_own/names.csv"]
  - name: syndrome-own-vectors
    help: "Train Word2Vec on your records"
    script:
      - "python -m tcm_spacy.components.syndrome.training.vectors ${vars.runs}/syndrome_own/train.jsonl ${vars.runs}/syndrome_own/vectors.txt"
    deps: ["${vars.runs}/syndrome_own/train.jsonl"]
    outputs: ["${vars.runs}/syndrome_own/vectors.txt"]
  - name: syndrome-own-train
    help: "Train SAML on your records"
    script:
      - "python -m spacy train configs/syndrome.cfg -o ${vars.runs}/syndrome_own --paths.train ${vars.runs}/syndrome_own/train.jsonl --paths.dev ${vars.runs}/syndrome_own/dev.jsonl --paths.word_vectors ${vars.runs}/syndrome_own/vectors.txt ${vars.train_args}"
    deps: ["configs/syndrome.cfg", "${vars.runs}/syndrome_own/train.jsonl", "${vars.runs}/syndrome_own/vectors.txt"]
    outputs: ["${vars.runs}/syndrome_own/model-best"]
  - name: syndrome-own-rules
    help: "Grow the forests, and save the pipeline and its rule book"
    script:
      - "python -m tcm_spacy.components.syndrome.training.rules ${vars.runs}/syndrome_own/model-best ${vars.runs}/syndrome_own ${vars.runs}/syndrome_own/pipeline ${vars.syndrome_rules_args}"
      - "python -m tcm_spacy.cli rules ${vars.runs}/syndrome_own/pipeline -o ${vars.runs}/syndrome_own/book --overwrite"
    deps: ["${vars.runs}/syndrome_own/model-best", "${vars.runs}/syndrome_own/train.jsonl"]
    outputs: ["${vars.runs}/syndrome_own/pipeline", "${vars.runs}/syndrome_own/book"]

  # Depression symptoms
  - name: depression-convert
    help: "Gather labelled texts, unlabelled clauses and mined phrases (the corpora also need the case corpus)"
    script:
      - "python -m tcm_spacy.components.depression.training.convert '${vars.depression_data}' ${vars.runs}/corpus/depression --case-records ${vars.runs}/corpus/yian/train.jsonl"
    deps: ["${vars.depression_data}", "assets/labels/depression.jsonl"]
    outputs: ["${vars.runs}/corpus/depression/train.jsonl", "${vars.runs}/corpus/depression/dev.jsonl", "${vars.runs}/corpus/depression/phrases.txt", "${vars.runs}/corpus/depression/unlabelled.txt"]
  - name: depression-tune
    help: "Tune the sentence encoder contrastively"
    script:
      - "python -m tcm_spacy.components.depression.training.tune ${vars.runs}/corpus/depression ${vars.runs}/depression_teacher --model ${vars.depression_encoder} --seeds '${vars.depression_seeds}' ${vars.depression_tune_args}"
    deps: ["${vars.runs}/corpus/depression/train.jsonl", "tcm_spacy/components/depression/training/data/paraphrases.tsv", "${vars.depression_seeds}"]
    outputs: ["${vars.runs}/depression_teacher"]
  - name: depression-teach
    help: "Record the tuned encoder's vectors and verdicts on unlabelled clauses"
    script:
      - "python -m tcm_spacy.components.depression.training.teach ${vars.runs}/depression_teacher ${vars.runs}/corpus/depression ${vars.runs}/corpus/depression/taught.npz --seeds '${vars.depression_seeds}'"
    deps: ["${vars.runs}/depression_teacher", "${vars.runs}/corpus/depression/unlabelled.txt"]
    outputs: ["${vars.runs}/corpus/depression/taught.npz"]
  - name: depression-train
    help: "Train the small phrase encoder on the labels and the teacher"
    script:
      - "python -m spacy train configs/depression.cfg -o ${vars.runs}/depression_student --paths.train ${vars.runs}/corpus/depression/train.jsonl --paths.dev ${vars.runs}/corpus/depression/dev.jsonl --paths.phrases ${vars.runs}/corpus/depression/phrases.txt --paths.taught ${vars.runs}/corpus/depression/taught.npz --paths.seeds '${vars.depression_seeds}' ${vars.train_args}"
    deps: ["configs/depression.cfg", "${vars.runs}/corpus/depression/taught.npz", "tcm_spacy/components/depression/training/data/frames.tsv"]
    outputs: ["${vars.runs}/depression_student/model-last"]
  - name: depression-triggers
    help: "Choose the characters without which a clause is skipped"
    script:
      - "python -m tcm_spacy.components.depression.training.triggers ${vars.runs}/corpus/depression ${vars.runs}/depression_student/model-last ${vars.runs}/depression_triggered"
    deps: ["${vars.runs}/depression_student/model-last"]
    outputs: ["${vars.runs}/depression_triggered"]
  - name: depression-calibrate
    help: "Choose epsilon on the dev texts"
    script:
      - "python -m tcm_spacy.components.depression.training.calibrate ${vars.runs}/corpus/depression/dev.jsonl ${vars.runs}/depression_calibrated --pipeline ${vars.runs}/depression_triggered"
    deps: ["${vars.runs}/depression_triggered"]
    outputs: ["${vars.runs}/depression_calibrated"]
  - name: depression-calibrate-encoder
    help: "Choose epsilon for depression_encoder, and save a pipeline that uses it as it is"
    script:
      - "python -m tcm_spacy.components.depression.training.calibrate ${vars.runs}/corpus/depression/dev.jsonl ${vars.runs}/depression_other_encoder --encoder ${vars.depression_encoder}"
    deps: ["${vars.runs}/corpus/depression/dev.jsonl"]
    outputs: ["${vars.runs}/depression_other_encoder"]
  - name: depression-screen
    help: "Train and cross-validate the screening trees"
    script:
      - "python -m tcm_spacy.components.depression.training.screen ${vars.depression_cohort} ${vars.runs}/depression/model-best --pipeline ${vars.runs}/depression_calibrated"
    deps: ["${vars.runs}/depression_calibrated"]
    outputs: ["${vars.runs}/depression/model-best"]
  - name: depression-compare
    help: "Compare literal seeds, Word2Vec, Doc2Vec, Sentence-BERT and the student, with a sweep of epsilon"
    script:
      - "python -m tcm_spacy.components.depression.training.compare ${vars.runs}/corpus/depression ${vars.depression_compared} ${vars.runs}/depression_teacher student --pipeline ${vars.runs}/depression/model-best ${vars.depression_compare_args}"
    deps: ["${vars.runs}/depression/model-best", "${vars.runs}/depression_teacher"]

  # Intents
  - name: intent-convert
    help: "Split the labelled queries, and gather unlabelled queries and statements"
    script:
      - "python -m tcm_spacy.components.intent.training.convert '${vars.intent_data}' ${vars.runs}/corpus/intent --case-records ${vars.runs}/corpus/yian/train.jsonl ${vars.intent_convert_args}"
    deps: ["${vars.intent_data}"]
    outputs: ["${vars.runs}/corpus/intent/train.jsonl", "${vars.runs}/corpus/intent/tune.jsonl", "${vars.runs}/corpus/intent/unlabelled.jsonl", "${vars.runs}/corpus/intent/statements.jsonl"]
  - name: intent-transformer-stage1
    help: "S-BCN on BERT, stage 1: pairs of queries"
    script:
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers_stage1/0 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 0 --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 100 --gpu-id ${vars.gpu_id} ${vars.train_args}"
    deps: ["configs/intent_transformer.cfg", "${vars.runs}/corpus/intent/train.jsonl"]
    outputs: ["${vars.runs}/intent_teachers_stage1/0/model-last"]
  - name: intent-transformer-stage2
    help: "S-BCN on BERT, stage 2: queries and intent names"
    script:
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers/0 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 100 --paths.start_from ${vars.runs}/intent_teachers_stage1/0/model-last --gpu-id ${vars.gpu_id} ${vars.train_args}"
    deps: ["${vars.runs}/intent_teachers_stage1/0/model-last"]
    outputs: ["${vars.runs}/intent_teachers/0/model-last"]
  - name: intent-more-teachers
    help: "Four more seeds of both stages; the default learnt from the mean of five"
    script:
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers_stage1/1 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 1 --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 100 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers/1 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 101 --paths.start_from ${vars.runs}/intent_teachers_stage1/1/model-last --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers_stage1/2 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 2 --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 100 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers/2 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 102 --paths.start_from ${vars.runs}/intent_teachers_stage1/2/model-last --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers_stage1/3 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 3 --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 100 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers/3 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 103 --paths.start_from ${vars.runs}/intent_teachers_stage1/3/model-last --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers_stage1/4 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 4 --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 100 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_teachers/4 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --system.seed 104 --paths.start_from ${vars.runs}/intent_teachers_stage1/4/model-last --gpu-id ${vars.gpu_id} ${vars.train_args}"
    deps: ["configs/intent_transformer.cfg", "${vars.runs}/corpus/intent/train.jsonl"]
    outputs: ["${vars.runs}/intent_teachers/4/model-last"]
  - name: intent-distil
    help: "Label the unlabelled queries with the teachers"
    script:
      - "python -m tcm_spacy.components.intent.training.distil ${vars.runs}/corpus/intent ${vars.runs}/intent_teachers --gpu-id ${vars.gpu_id}"
    deps: ["${vars.runs}/intent_teachers", "${vars.runs}/corpus/intent/unlabelled.jsonl"]
    outputs: ["${vars.runs}/corpus/intent/distilled.jsonl", "${vars.runs}/corpus/intent/self_training.jsonl"]
  - name: intent-stage1
    help: "The small S-BCN, stage 1"
    script:
      - "python -m spacy train configs/intent.cfg -o ${vars.runs}/intent_stage1 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --paths.distilled ${vars.runs}/corpus/intent/distilled.jsonl --paths.char_vectors ${vars.intent_encoder} --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 400 --gpu-id ${vars.gpu_id} ${vars.train_args}"
    deps: ["configs/intent.cfg", "${vars.runs}/corpus/intent/distilled.jsonl"]
    outputs: ["${vars.runs}/intent_stage1/model-last"]
  - name: intent-stage2
    help: "The small S-BCN, stage 2"
    script:
      - "python -m spacy train configs/intent.cfg -o ${vars.runs}/intent_stage2 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --paths.distilled ${vars.runs}/corpus/intent/distilled.jsonl --paths.start_from ${vars.runs}/intent_stage1/model-last --gpu-id ${vars.gpu_id} ${vars.train_args}"
    deps: ["${vars.runs}/intent_stage1/model-last"]
    outputs: ["${vars.runs}/intent_stage2/model-last"]
  - name: intent-calibrate
    help: "Fit the gate, the temperature and the scores of added intents"
    script:
      - "python -m tcm_spacy.components.intent.training.calibrate ${vars.runs}/corpus/intent ${vars.runs}/intent_stage2/model-last ${vars.runs}/intent/model-best --added assets/labels/intent_added.jsonl"
    deps: ["${vars.runs}/intent_stage2/model-last", "assets/labels/intent_added.jsonl"]
    outputs: ["${vars.runs}/intent/model-best"]
  - name: intent-evaluate
    help: "Score the small model beside TF-IDF"
    script:
      - "python -m tcm_spacy.components.intent.training.evaluate ${vars.runs}/corpus/intent ${vars.runs}/intent/model-best"
    deps: ["${vars.runs}/intent/model-best"]
  - name: intent-compare
    help: "Train plain BERT and stage 2 alone the same way, and score them beside S-BCN"
    script:
      - "python -m spacy train configs/intent_plain_bert.cfg -o ${vars.runs}/intent_plain --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_stage2_alone --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --training.optimizer.learn_rate.total_steps 500 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m tcm_spacy.components.intent.training.evaluate ${vars.runs}/corpus/intent ${vars.runs}/intent_teachers/0/model-last ${vars.runs}/intent_stage2_alone/model-last ${vars.runs}/intent_plain/model-last --gpu-id ${vars.gpu_id}"
    deps: ["${vars.runs}/intent_teachers/0/model-last"]
  - name: intent-self-train
    help: "Train all three again with the teachers' labels, and score them"
    script:
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_self_stage1 --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --paths.distilled ${vars.runs}/corpus/intent/self_training.jsonl --vars.batch_size 96 --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 100 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_self --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --paths.distilled ${vars.runs}/corpus/intent/self_training.jsonl --vars.batch_size 96 --system.seed 100 --paths.start_from ${vars.runs}/intent_self_stage1/model-last --training.optimizer.learn_rate.total_steps 900 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_self_stage2_alone --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --paths.distilled ${vars.runs}/corpus/intent/self_training.jsonl --vars.batch_size 96 --training.optimizer.learn_rate.total_steps 1000 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m spacy train configs/intent_plain_bert.cfg -o ${vars.runs}/intent_self_plain --paths.train ${vars.runs}/corpus/intent/train.jsonl --paths.dev ${vars.runs}/corpus/intent/tune.jsonl --vars.encoder ${vars.intent_encoder} --paths.distilled ${vars.runs}/corpus/intent/self_training.jsonl --vars.batch_size 96 --training.optimizer.learn_rate.total_steps 1000 --gpu-id ${vars.gpu_id} ${vars.train_args}"
      - "python -m tcm_spacy.components.intent.training.evaluate ${vars.runs}/corpus/intent ${vars.runs}/intent_self/model-last ${vars.runs}/intent_self_stage2_alone/model-last ${vars.runs}/intent_self_plain/model-last --gpu-id ${vars.gpu_id}"
    deps: ["${vars.runs}/corpus/intent/self_training.jsonl"]
  - name: intent-few-shot
    help: "Score intents added from 1, 5 and 20 examples, beside untuned sentence embeddings"
    script:
      - "python -m tcm_spacy.components.intent.training.few_shot ${vars.runs}/corpus/intent --model ${vars.runs}/intent/model-best --baseline sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    deps: ["${vars.runs}/intent/model-best"]

# Third-party data, never committed. Terms are in docs/model-card.md. The forum workbook has no
# checksum: the weights were trained on a copy without its links, dates and test posts.
assets:
  - dest: assets/corpora/syndrome/tcm_sd_500/medical_case.json
    url: https://raw.githubusercontent.com/ZJUFanLab/TCMChat/38e0016d4f75885d482c3f4e9253d3bb1d1e884a/evaluation/resources/medical_case/medical_case.json
    checksum: "0fd64f1ce857ffe58019bf806e0a8d40"
  - dest: assets/corpora/syndrome/gbt_16751_text/中医临床诊疗术语证候.txt
    url: https://raw.githubusercontent.com/ZJUFanLab/TCMChat/38e0016d4f75885d482c3f4e9253d3bb1d1e884a/data/sample/pretrain/train/books/国标/中医临床诊疗术语证候.txt
    checksum: "9ada8293d758f8a7f4dd3ba77d118594"
  - dest: assets/corpora/syndrome/tcm_sd_knowledge/syndrome_knowledge.json
    url: https://raw.githubusercontent.com/CodeDuoGun/deepseek_lora/a232c9a57df8212d972327376fa380b151b41143/medical/data/tcm_data/syndrome_knowledge.json
    checksum: "0a10a32c1fff936729b931ec034bdf95"
  - dest: assets/corpora/syndrome/tcmeval_sdt/Train_TCM_Data_v1.json
    url: https://raw.githubusercontent.com/zhuyan166/TCMEval/12473b50ce94ad2fd22b1e984b826b0a618c4407/evaluation/TCMEval-SDT/data/Train_TCM_Data_v1.json
    checksum: "3b666557377df69b60ab293235dd2dfa"
  - dest: assets/corpora/syndrome/best4sdt/TCM_SDT.json
    url: https://raw.githubusercontent.com/DYJG-research/TCM-BEST4SDT/9840701af80c295829fc9babdc065ec667886727/TCM_SDT.json
    checksum: "36aac279a5ad17c32d2b2d1ff32c8b1d"
  - dest: assets/corpora/syndrome/tcwmsdt/TCWM-PIWEIBING.json
    url: https://raw.githubusercontent.com/DYJG-research/TCWMSDT/6b0b5763593e4719c4f0ca69f011bbaaf368edc4/finall_exam_data/TCWM-PIWEIBING.json
    checksum: "d381db36d43d5f800a7f30544b6732e7"
  - dest: assets/corpora/syndrome/mtcmb/TCM-Diagnosis.jsonl
    url: https://raw.githubusercontent.com/Wayyuanyuan/MTCMB/faffd813c67fe012cef74277a23270d5dd6db9b8/data/TCM-Diagnosis.jsonl
    checksum: "31bce03740706bda51e37dc02ef3c279"
  - dest: assets/corpora/terms/gbt_tables/中医证候对照表.xlsx
    url: https://raw.githubusercontent.com/keviness/Open-source-data-for-Traditional-Chinese-medicine/4e00b750619cc6d711fd009edb59dcc2b723c2d8/中医标准化相关/中医证候对照表.xlsx
    checksum: "6c408888c1d3ead09197223903fb33c0"
  - dest: assets/corpora/corpus/yian_classical/360-徐批叶天士晚年方案真本.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/360-徐批叶天士晚年方案真本.txt
    checksum: "3bc2f0defb737261a9e845061af0de76"
  - dest: assets/corpora/corpus/yian_classical/361-吴鞠通医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/361-吴鞠通医案.txt
    checksum: "f73c3966fdef73828855c003a1aee524"
  - dest: assets/corpora/corpus/yian_classical/365-古今医案按.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/365-古今医案按.txt
    checksum: "c7984502dfa327d6afe061a5254b2a1c"
  - dest: assets/corpora/corpus/yian_classical/367-临证指南医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/367-临证指南医案.txt
    checksum: "a127a2c6164b9da62d044f4f21350b7e"
  - dest: assets/corpora/corpus/yian_classical/371-叶天士医案精华.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/371-叶天士医案精华.txt
    checksum: "7f5879696917e159f6ccca121d0fa3d0"
  - dest: assets/corpora/corpus/yian_classical/373-丁甘仁医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/373-丁甘仁医案.txt
    checksum: "da42153b55e5b81921c565b896974f18"
  - dest: assets/corpora/corpus/yian_classical/374-三家医案合刻.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/374-三家医案合刻.txt
    checksum: "93a8f4932237d89901ba7a966415ae87"
  - dest: assets/corpora/corpus/yian_classical/376-也是山人医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/376-也是山人医案.txt
    checksum: "5865fe86909631a5c2ef42fa35496d68"
  - dest: assets/corpora/corpus/yian_classical/378-王氏医案绎注.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/378-王氏医案绎注.txt
    checksum: "25f5643f1656b71205bb6e63d2d3a2cb"
  - dest: assets/corpora/corpus/yian_classical/380-未刻本叶氏医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/380-未刻本叶氏医案.txt
    checksum: "a2d1c879fdb20d5f1a7282ea726fbde5"
  - dest: assets/corpora/corpus/yian_classical/382-回春录.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/382-回春录.txt
    checksum: "ac22a12bdd9d990985da7bfd955f132b"
  - dest: assets/corpora/corpus/yian_classical/383-何澹安医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/383-何澹安医案.txt
    checksum: "68166059236c63cb516801b8e428c250"
  - dest: assets/corpora/corpus/yian_classical/385-奇症汇.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/385-奇症汇.txt
    checksum: "efe1ded54c67678cc78792e168df0971"
  - dest: assets/corpora/corpus/yian_classical/388-花韵楼医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/388-花韵楼医案.txt
    checksum: "cb74bc3e0a6140914c0a4867ffe83508"
  - dest: assets/corpora/corpus/yian_classical/391-眉寿堂方案选存.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/391-眉寿堂方案选存.txt
    checksum: "4fba3e4183a15362872091d50dc131c0"
  - dest: assets/corpora/corpus/yian_classical/395-凌临灵方.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/395-凌临灵方.txt
    checksum: "ad5b8fc6b4a290ddef3849252202c838"
  - dest: assets/corpora/corpus/yian_classical/396-孙文垣医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/396-孙文垣医案.txt
    checksum: "c9c39cc020fe23eaf85c10f3e7420289"
  - dest: assets/corpora/corpus/yian_classical/398-马培之医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/398-马培之医案.txt
    checksum: "19cced5fe4327a677679684a106df655"
  - dest: assets/corpora/corpus/yian_classical/399-张聿青医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/399-张聿青医案.txt
    checksum: "343c65af325ed0b2b9356246b09523bc"
  - dest: assets/corpora/corpus/yian_classical/400-张畹香医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/400-张畹香医案.txt
    checksum: "d58ec947ef0260cedf3f5bb9338f34bc"
  - dest: assets/corpora/corpus/yian_classical/401-曹仁伯医案论.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/401-曹仁伯医案论.txt
    checksum: "3d4fc544e20c397fc2c15c6617fd144f"
  - dest: assets/corpora/corpus/yian_classical/403-寓意草.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/403-寓意草.txt
    checksum: "3a905e18f2dd4978ef79b767d3d36622"
  - dest: assets/corpora/corpus/yian_classical/404-程杏轩医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/404-程杏轩医案.txt
    checksum: "41dea99d054a301a7b421be6b0d54926"
  - dest: assets/corpora/corpus/yian_classical/409-丛桂草堂医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/409-丛桂草堂医案.txt
    checksum: "71e6b8a723757b97ad87b0de8b19b572"
  - dest: assets/corpora/corpus/yian_classical/416-续名医类案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/416-续名医类案.txt
    checksum: "99029d79d8f8fa9e543e18d086aee51d"
  - dest: assets/corpora/corpus/yian_classical/419-王旭高临证医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/419-王旭高临证医案.txt
    checksum: "0792523a069fd440feab223d5af9c728"
  - dest: assets/corpora/corpus/yian_classical/420-邵兰荪医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/420-邵兰荪医案.txt
    checksum: "01f87776bdfe040f797e30b0e414408a"
  - dest: assets/corpora/corpus/yian_classical/662-仿寓意草.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/662-仿寓意草.txt
    checksum: "501b8176856f17935b6672e0b003232a"
  - dest: assets/corpora/corpus/yian_classical/663-洄溪医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/663-洄溪医案.txt
    checksum: "fb799d936cc0138a3a3f0afe2cdca0cf"
  - dest: assets/corpora/corpus/yian_classical/664-许氏医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/664-许氏医案.txt
    checksum: "a5385a3e60fd04dae213b328139831a6"
  - dest: assets/corpora/corpus/yian_classical/666-一瓢医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/666-一瓢医案.txt
    checksum: "831177fd1c777df33b23c7c2607287db"
  - dest: assets/corpora/corpus/yian_classical/673-旧德堂医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/673-旧德堂医案.txt
    checksum: "935ca2e6a182c4bffce85b5850e2fa98"
  - dest: assets/corpora/corpus/yian_classical/677-诊余举隅录.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/677-诊余举隅录.txt
    checksum: "7dd163a7189942bd7af974d03eb26723"
  - dest: assets/corpora/corpus/yian_classical/678-醉花窗医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/678-醉花窗医案.txt
    checksum: "f647a2948a304e636c6d4f02edce54b3"
  - dest: assets/corpora/corpus/yian_classical/680-增补评注柳选医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/680-增补评注柳选医案.txt
    checksum: "96f59b040d07f3dc656f5156fe1815bd"
  - dest: assets/corpora/corpus/yian_modern/670-陈友芝医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/670-陈友芝医案.txt
    checksum: "c5b0f0b3f347c3b9b50bd2750e9ed3f2"
  - dest: assets/corpora/corpus/yian_modern/671-范中林六经辨证医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/671-范中林六经辨证医案.txt
    checksum: "6388d2e5631b1937bd5c1b5b77543226"
  - dest: assets/corpora/corpus/yian_modern/674-吴佩衡医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/674-吴佩衡医案.txt
    checksum: "e8f754f6d9300c51c862be6cdb9a285c"
  - dest: assets/corpora/corpus/yian_modern/675-姚贞白医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/675-姚贞白医案.txt
    checksum: "3ef76b7a00971cdd957c5895d8cee01a"
  - dest: assets/corpora/corpus/yian_modern/676-医学经验录·医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/676-医学经验录·医案.txt
    checksum: "622e8047ae705a14d064f324bf14df11"
  - dest: assets/corpora/corpus/yian_modern/679-章次公医案.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/679-章次公医案.txt
    checksum: "4e106bab91fef4b5fa783feb1703db9e"
  - dest: assets/corpora/corpus/yian_modern/681-赵绍琴临证验案精选上.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/681-赵绍琴临证验案精选上.txt
    checksum: "6a2b00427596541516c0dda149eef716"
  - dest: assets/corpora/corpus/yian_modern/682-戴丽三医疗经验选.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/682-戴丽三医疗经验选.txt
    checksum: "7ae471a76900bde49d726626853efb1e"
  - dest: assets/corpora/corpus/yian_modern/683-近现代名医验案类编.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/683-近现代名医验案类编.txt
    checksum: "7671bd07efd20279dfe4a6aa100ae5d5"
  - dest: assets/corpora/corpus/yian_modern/684-三十年临证经验集.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/684-三十年临证经验集.txt
    checksum: "653e694918077725fc247011c7fd201d"
  - dest: assets/corpora/corpus/yian_modern/686-中医临证经验与方法.txt
    url: https://raw.githubusercontent.com/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f/686-中医临证经验与方法.txt
    checksum: "c55dac830cf15a20b54e6319c7925f46"
  - dest: assets/corpora/corpus/ckcest_cases/test.txt
    url: https://raw.githubusercontent.com/yao8839836/tcm_bert/b0264deb1d95ac413fdf1032e68715df75d1b930/TCMdata/test.txt
    checksum: "b8f07c92a7ae5763340c224de45ece0e"
  - dest: assets/corpora/corpus/ckcest_cases/train.txt
    url: https://raw.githubusercontent.com/yao8839836/tcm_bert/b0264deb1d95ac413fdf1032e68715df75d1b930/TCMdata/train.txt
    checksum: "711db94541d2044eb991d379eba340c1"
  - dest: assets/corpora/corpus/ckcest_cases/val.txt
    url: https://raw.githubusercontent.com/yao8839836/tcm_bert/b0264deb1d95ac413fdf1032e68715df75d1b930/TCMdata/val.txt
    checksum: "c90bbd9f334d66d0a42f00f7801717b4"
  - dest: assets/corpora/syntax/amttl_cws/forum_dev.txt
    url: https://raw.githubusercontent.com/adapt-sjtu/AMTTL/538258cdcc58dc66761e87db690658da5c0f498f/medical_data/forum_dev.txt
    checksum: "71b7b7052a1aae983aa5c24f2073a5d5"
  - dest: assets/corpora/syntax/amttl_cws/forum_test.txt
    url: https://raw.githubusercontent.com/adapt-sjtu/AMTTL/538258cdcc58dc66761e87db690658da5c0f498f/medical_data/forum_test.txt
    checksum: "17851f42e0fc7d4fd18092886cb5f76a"
  - dest: assets/corpora/syntax/amttl_cws/forum_train.txt
    url: https://raw.githubusercontent.com/adapt-sjtu/AMTTL/538258cdcc58dc66761e87db690658da5c0f498f/medical_data/forum_train.txt
    checksum: "3e4d49166179a41cc3c59e61006d8c77"
  - dest: assets/corpora/syntax/ud_gsd_r1.4/zh-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/1daf680fe41f39e71cfe83311121cbd13f954d2e/zh-ud-dev.conllu
    checksum: "c59c7d5a059f0ce4541b652429ef5d9b"
  - dest: assets/corpora/syntax/ud_gsd_r1.4/zh-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/1daf680fe41f39e71cfe83311121cbd13f954d2e/zh-ud-test.conllu
    checksum: "6ae35412f0bd1dd7ece6515d45dccf9f"
  - dest: assets/corpora/syntax/ud_gsd_r1.4/zh-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/1daf680fe41f39e71cfe83311121cbd13f954d2e/zh-ud-train.conllu
    checksum: "aea27f15d2befdeebbefbc63a2135af5"
  - dest: assets/corpora/ner/tcm_bio/medical.dev
    url: https://raw.githubusercontent.com/JYRoy/LLM-ChineseMedicine-NER/14a288d5625e35115f7d019676bf8c27b13bb3fe/data/medical.dev
    checksum: "d27ade956ce5ef72e895f1364e112439"
  - dest: assets/corpora/ner/tcm_bio/medical.test
    url: https://raw.githubusercontent.com/JYRoy/LLM-ChineseMedicine-NER/14a288d5625e35115f7d019676bf8c27b13bb3fe/data/medical.test
    checksum: "151892fcf3d36051b3080e14c520c388"
  - dest: assets/corpora/ner/tcm_bio/medical.train
    url: https://raw.githubusercontent.com/JYRoy/LLM-ChineseMedicine-NER/14a288d5625e35115f7d019676bf8c27b13bb3fe/data/medical.train
    checksum: "9c4f08d32db89f6aad9eadb12edecb54"
  - dest: assets/corpora/ner/tianchi_inserts/round1_train.zip
    url: https://raw.githubusercontent.com/kingsunfather/ChineseMedicineNER/199075fae2082508da0ea4dc6bb75047ebd39b21/data/round1_train.zip
    checksum: "da02c8884bcb204e37027185d29f4204"
  - dest: assets/corpora/ner/mc_tcmner/test.txt
    url: https://raw.githubusercontent.com/cshan-github/TCM_NER_datasets/c56a8f019b10a06bd7cb9541d4917307e1bde872/test.txt
    checksum: "54e9975ea63abf376edd27ae4867f2a3"
  - dest: assets/corpora/ner/mc_tcmner/train.txt
    url: https://raw.githubusercontent.com/cshan-github/TCM_NER_datasets/c56a8f019b10a06bd7cb9541d4917307e1bde872/train.txt
    checksum: "ee016e734faba5b4476b8eecf2ecd149"
  - dest: assets/corpora/ner/formula_commentary/dataset1.json
    url: https://raw.githubusercontent.com/Xuan-Lai/TCM-NER/2f94d61d76957b82ab5b3690a75c92751bb9582e/Dataset/Dataset1/dataset1.json
    checksum: "463e3265424eb738255c2982495e7ab2"
  - dest: assets/corpora/ner/chip_cdee/CHIP-CDEE_train.json
    description: Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414
    checksum: "9d0700a4db79dcd849e7818c0f144d06"
  - dest: assets/corpora/codes/CHIP-CDN_train.json
    description: Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414
    checksum: "2940ff04e91f52722f10010e5cbc1f18"
  - dest: assets/corpora/codes/icd10.xlsx
    description: The ICD-10 workbook (北京临床版v601) that comes with CHIP-CDN
    checksum: "4afcf3befe4e100bbd78671aa6cc0120"
  - dest: assets/corpora/quantity/yidu_s4k/train.json
    url: https://raw.githubusercontent.com/kayson666/CCKS2019-NER/b5ab877141b5170ba9c1f6c9ff232b77c0849b59/BiLSTM-CRF/data/train.json
    checksum: "2a66f3e56ee10351ec07d018a658a44e"
  - dest: assets/corpora/quantity/yidu_s4k/dev.json
    url: https://raw.githubusercontent.com/kayson666/CCKS2019-NER/b5ab877141b5170ba9c1f6c9ff232b77c0849b59/BiLSTM-CRF/data/dev.json
    checksum: "83ee1da8ed91ec0ea40887e59271317e"
  - dest: assets/corpora/quantity/tumour_size/subtask2_training_part1.xlsx
    url: https://raw.githubusercontent.com/Fzzf0711/CCKS2019_subtask2/f37429e8a487ac1aa272967db2edf8a3246211a4/metastatic_sentence_classification/data/source_data/subtask2_training_part1.xlsx
    checksum: "21556cf5d0c08c9a5b3e7ee421fe962f"
  - dest: assets/corpora/quantity/tumour_size/subtask2_training_part2.xlsx
    url: https://raw.githubusercontent.com/Fzzf0711/CCKS2019_subtask2/f37429e8a487ac1aa272967db2edf8a3246211a4/metastatic_sentence_classification/data/source_data/subtask2_training_part2.xlsx
    checksum: "569348cb52cd678f4f3dcdc60810603d"
  - dest: assets/corpora/quantity/recognizers_text/NumberModel.json
    url: https://raw.githubusercontent.com/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/Number/Chinese/NumberModel.json
    checksum: "f1ed8a1e73be1771c0c4d505056e23b3"
  - dest: assets/corpora/quantity/recognizers_text/NumberRangeModel.json
    url: https://raw.githubusercontent.com/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/Number/Chinese/NumberRangeModel.json
    checksum: "9bdbfa5d2b9cf239297e7ca4348c2659"
  - dest: assets/corpora/quantity/recognizers_text/OrdinalModel.json
    url: https://raw.githubusercontent.com/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/Number/Chinese/OrdinalModel.json
    checksum: "7d8c5496ba5aadf81df56080c0c34d1a"
  - dest: assets/corpora/quantity/recognizers_text/PercentModel.json
    url: https://raw.githubusercontent.com/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/Number/Chinese/PercentModel.json
    checksum: "4edf7c3ea41a6ef17f7edc0b3d9622f7"
  - dest: assets/corpora/quantity/recognizers_text/AgeModel.json
    url: https://raw.githubusercontent.com/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/NumberWithUnit/Chinese/AgeModel.json
    checksum: "a40c86d6b783a3387b95af0b8393fbd5"
  - dest: assets/corpora/quantity/recognizers_text/DimensionModel.json
    url: https://raw.githubusercontent.com/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/NumberWithUnit/Chinese/DimensionModel.json
    checksum: "83fdee8b4ad151719514e016ac6b39ee"
  - dest: assets/corpora/quantity/recognizers_text/TemperatureModel.json
    url: https://raw.githubusercontent.com/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/NumberWithUnit/Chinese/TemperatureModel.json
    checksum: "f3be1b14541b2f157a17159f77b96d6e"
  - dest: assets/corpora/intent/kuake_qic/KUAKE-QIC_dev.json
    description: Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414
    checksum: "2fd1f4131916239d89b213cc9860c1c6"
  - dest: assets/corpora/intent/kuake_qic/KUAKE-QIC_test.json
    description: Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414
    checksum: "337dc7f3cdc77b1a21b534ecb3142a6b"
  - dest: assets/corpora/intent/kuake_qic/KUAKE-QIC_train.json
    description: Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414
    checksum: "fc7e359decfcf7b1316e7833acc97b8a"
  - dest: assets/corpora/intent/cmid/CMID.json
    url: https://raw.githubusercontent.com/ishine/CMID/265a6883eb989bf6e50ba2088fbd7a2dd0be1796/CMID.json
    checksum: "6f39fc8142b0ca674f8bc4dc0e001c8c"
  - dest: assets/corpora/intent/cmedqq/train.txt
    url: https://raw.githubusercontent.com/alibaba-research/ChineseBLUE/52eefc9d5cb1839348546c8a473c633d4d9d60a8/data/cMedQQ/train.txt
    checksum: "bf618b6123f0b5f3dfc400833e4611c6"
  - dest: assets/corpora/intent/cmedqq/dev.txt
    url: https://raw.githubusercontent.com/alibaba-research/ChineseBLUE/52eefc9d5cb1839348546c8a473c633d4d9d60a8/data/cMedQQ/dev.txt
    checksum: "c3ce0c292c7b3e351c0e0d6a472268a0"
  - dest: assets/corpora/depression/psysuicide/valid.json
    url: https://raw.githubusercontent.com/qiuhuachuan/PsyGUARD/e16397baaaa3070d05b513674a6579be42a8d350/data/valid.json
    checksum: "b219b69dac4af25af955916c1457470d"
  - dest: assets/corpora/depression/internal_medicine/样例_内科5000-6000.csv
    url: https://raw.githubusercontent.com/Toyhom/Chinese-medical-dialogue-data/26724a4357fcd142f0cab81188cacf1a2dd8a827/样例_内科5000-6000.csv
    checksum: "b26eaf215d43acb1003b38ea3d9a41eb"
  - dest: assets/corpora/depression/counselling_forum/question_data_deduplicated.xlsx
    url: https://raw.githubusercontent.com/weixun2018/MobileLMAPP/088493bef65748daef3aac88d5598846af690ca6/data/gpt_generated_single_turn_data/data_source/question_data_deduplicated.xlsx
