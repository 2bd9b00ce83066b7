title: tcm_spacy
description: >
  Rebuilds the default pipeline from public corpora: `spacy project assets`, then
  `spacy project run all`. To train on your own labels, see docs/training.md.

# No command has quotes, since spaCy keeps them on Windows. spaCy also reads a backslash in a
# variable as an escape, so `own` takes your path from the environment, where any path works.
# In a list, spaCy joins an item that ends with a variable to one that begins with a variable.
vars:
  component: ner
  corpora: assets/corpora
  runs: runs
  gpu_id: -1  # 0 trains the teachers and their students on the first GPU
  bert: google-bert/bert-base-chinese
  sentence_encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  # The inputs and sizes below are variables so that tests/smoke.py can give small ones.
  books: ${vars.corpora}/corpus
  cases_data: ${vars.corpora}
  words_data: ${vars.corpora}
  ner_data: ${vars.corpora}
  ner_model: ${vars.runs}/ner_hospital/model-last
  quantities_data: ${vars.corpora}
  treebank: ${vars.corpora}/syntax/ud_gsd_r1.4
  syndrome_data: ${vars.corpora}
  depression_data: ${vars.corpora}
  depression_cohort: ${vars.corpora}
  intent_data: ${vars.corpora}
  pretrain_args: --set whole_terms=true --set epochs=8
  quantities_args: ""
  parser_args: ""
  syndrome_args: ""
  depression_steps: 250
  depression_continued: --paths.base tcm_spacy --training.max_steps 1000 --training.optimizer.learn_rate.initial_rate 0.003 --corpora.train.labelled 170 --corpora.train.composed 150 --corpora.train.unlabelled 60
  cohort_args: ""
  intent_args: ""
  intent_teachers: 5
  package_build: wheel
  # Short names for what the commands and assets repeat.
  made: ${vars.runs}/corpus
  unlabelled: ${vars.runs}/corpus/yian/train.jsonl
  github: https://raw.githubusercontent.com
  books_url: ${vars.github}/xiaopangxia/TCM-Ancient-Books/db0155dc7c42b9c6b3736896661f317c7110038f

directories: [runs]

workflows:
  all: [cases, corpus, words, ner-convert, pretrain, ner-distil, ner-hospital, quantities, syndrome,
    depression, depression-screen, intent-teachers, intent, assemble, evaluate, package]

commands:
  - name: own
    help: Fine-tune vars.component on the file that TCM_SPACY_DATA names, and save it as runs/own
    script: ["python -m tcm_spacy.cli train ${vars.component} -o ${vars.runs}/own --overwrite"]
  - name: smoke
    help: Run the steps offline on the samples, for two updates each
    script: [python tests/smoke.py]

  # Rebuilding the default
  - name: corpus
    help: Clean the books into unlabelled cases
    script: ["python -m tcm_spacy.cli train corpus ${vars.books} ${vars.made}/yian"]
    deps: ["${vars.books}"]
    outputs: ["${vars.made}/yian"]
  - name: words
    help: Train the tokenizer's word-boundary model
    script: ["python -m tcm_spacy.cli train words ${vars.words_data} ${vars.runs}/boundaries.safetensors"]
    deps: ["${vars.words_data}"]
    outputs: ["${vars.runs}/boundaries.safetensors"]
  - name: cases
    help: Train tcm_cases, and score it on the books that were kept apart
    script:
      - python -m tcm_spacy.components.cases.training.convert ${vars.cases_data} ${vars.made}/cases
      - python -m spacy train configs/cases.cfg -o ${vars.runs}/cases --paths.train ${vars.made}/cases/train.jsonl --paths.dev ${vars.made}/cases/dev.jsonl
      - python -m tcm_spacy.components.cases.training.evaluate ${vars.runs}/cases/model-best ${vars.made}/cases/test.jsonl
    deps: ["${vars.cases_data}", assets/labels, configs/cases.cfg]
    outputs: ["${vars.runs}/cases/model-best"]
  - name: ner-convert
    help: Convert the entity labels
    script: ["python -m tcm_spacy.cli train convert ${vars.ner_data} ${vars.made}/ner --unlabelled ${vars.unlabelled}"]
    deps: ["${vars.made}/yian", "${vars.ner_data}", assets/labels/entities.jsonl]
    outputs: ["${vars.made}/ner"]
  - name: pretrain
    help: Pre-train BERT-base on the cases. Run it again to resume
    script: ["python -m tcm_spacy.cli train encoder ${vars.made}/yian ${vars.runs}/encoder --config paper --set base=${vars.bert} ${vars.pretrain_args}"]
    deps: ["${vars.made}/yian"]
    outputs: ["${vars.runs}/encoder"]
  - name: ner-distil
    help: Train BERT-BiLSTM-CRF on case records, and let it teach the small tcm_ner
    script:
      - python -m spacy train configs/ner_teacher.cfg -o ${vars.runs}/ner_teacher --gpu-id ${vars.gpu_id} --paths.encoder ${vars.runs}/encoder --paths.train ${vars.made}/ner/train/labelled.spacy --paths.dev ${vars.made}/ner/dev.spacy
      - python -m tcm_spacy.cli train teach ${vars.made}/yian ${vars.made}/taught.spacy --labels ${vars.ner_data} --teacher ${vars.runs}/ner_teacher/model-best --dev ${vars.made}/ner/dev.spacy --gpu-id ${vars.gpu_id}
      - python -m spacy train configs/ner_distilled.cfg -o ${vars.runs}/ner_distilled --gpu-id ${vars.gpu_id} --paths.train ${vars.made}/ner/train/labelled.spacy --paths.extra ${vars.made}/taught.spacy --paths.dev ${vars.made}/ner/dev.spacy
    deps: ["${vars.runs}/encoder", "${vars.made}/ner", "${vars.made}/yian", configs/ner_teacher.cfg, configs/ner_distilled.cfg]
    outputs: ["${vars.runs}/ner_distilled/model-best"]
  - name: ner-hospital
    help: Teach it drugs, operations and tests in two rounds; the first labels notes for the second
    script:
      - python -m tcm_spacy.components.entities.training.hospital ${vars.corpora} ${vars.unlabelled} ${vars.made}/hospital --base ${vars.runs}/ner_distilled/model-best --note-reader ${vars.runs}/ner_distilled/model-best
      - python -m spacy train configs/ner_hospital.cfg -o ${vars.runs}/ner_hospital_1 --paths.base ${vars.runs}/ner_distilled/model-best --paths.data ${vars.made}/hospital --training.max_steps 900
      - python -m tcm_spacy.components.entities.training.hospital ${vars.corpora} ${vars.unlabelled} ${vars.made}/hospital --base ${vars.runs}/ner_distilled/model-best --note-reader ${vars.runs}/ner_hospital_1/model-last
      - python -m spacy train configs/ner_hospital.cfg -o ${vars.runs}/ner_hospital --paths.base ${vars.runs}/ner_hospital_1/model-last --paths.data ${vars.made}/hospital
    deps: ["${vars.runs}/ner_distilled/model-best", "${vars.corpora}", configs/ner_hospital.cfg, tcm_spacy/components/entities/training/data]
    outputs: ["${vars.runs}/ner_hospital/model-last"]
  - name: quantities
    help: Train RPA-GRU, and GATM with a parser of its own
    script:
      - python -m tcm_spacy.components.quantities.training.convert ${vars.quantities_data} ${vars.made}/quantities ${vars.quantities_args}
      - python -m tcm_spacy.components.quantities.training.treebank ${vars.treebank} ${vars.made}/quantities
      - python -m spacy train configs/quantity_parser.cfg -o ${vars.runs}/quantity_parser --paths.train ${vars.made}/quantities/trees_train.spacy --paths.dev ${vars.made}/quantities/trees_dev.spacy ${vars.parser_args}
      - python -m spacy train configs/quantities.cfg -o ${vars.runs}/quantities --paths.train ${vars.made}/quantities/train.jsonl --paths.dev ${vars.made}/quantities/dev.jsonl
      - python -m spacy train configs/quantity_linker.cfg -o ${vars.runs}/quantity_linker --paths.train ${vars.made}/quantities/train.jsonl --paths.dev ${vars.made}/quantities/dev.jsonl --paths.parser ${vars.runs}/quantity_parser/model-best
    deps: ["${vars.quantities_data}", assets/labels, "${vars.treebank}", tcm_spacy/components/quantities/data, configs/quantities.cfg, configs/quantity_linker.cfg, configs/quantity_parser.cfg]
    outputs: ["${vars.runs}/quantities/model-best", "${vars.runs}/quantity_linker/model-best"]
  - name: syndrome
    help: Train SAML, distil it with TF-IDF, and grow the forests and their rules
    script:
      - python -m tcm_spacy.components.syndrome.training.convert ${vars.syndrome_data} ${vars.made}/syndrome --unlabelled ${vars.unlabelled}
      - python -m spacy train configs/syndrome.cfg -o ${vars.runs}/syndrome --paths.train ${vars.made}/syndrome/train.jsonl --paths.dev ${vars.made}/syndrome/dev.jsonl --training.max_steps 500
      - python -m tcm_spacy.components.syndrome.training.distil ${vars.runs}/syndrome/model-last ${vars.made}/syndrome ${vars.unlabelled} --every 2
      - python -m spacy train configs/syndrome.cfg -o ${vars.runs}/syndrome_distilled --paths.train ${vars.made}/syndrome/distilled.jsonl --paths.dev ${vars.made}/syndrome/dev.jsonl --training.max_steps 1000
      - python -m tcm_spacy.components.syndrome.training.rules ${vars.runs}/syndrome_distilled/model-last ${vars.made}/syndrome ${vars.runs}/syndrome/pipeline --teacher ${vars.runs}/syndrome/model-last ${vars.syndrome_args}
    deps: ["${vars.made}/yian", "${vars.syndrome_data}", assets/labels, tcm_spacy/components/syndrome/data, configs/syndrome.cfg]
    outputs: ["${vars.runs}/syndrome/pipeline"]
  - name: depression
    help: Tune a sentence encoder, let it teach the small one, choose epsilon, and fit the gate
    script:
      - python -m tcm_spacy.components.depression.training.convert ${vars.depression_data} ${vars.made}/depression --case-records ${vars.unlabelled}
      - python -m tcm_spacy.components.depression.training.tune ${vars.made}/depression ${vars.runs}/depression_teacher --model ${vars.sentence_encoder} --steps ${vars.depression_steps}
      - python -m tcm_spacy.components.depression.training.teach ${vars.runs}/depression_teacher ${vars.made}/depression ${vars.made}/depression/taught.npz
      - python -m spacy train configs/depression.cfg -o ${vars.runs}/depression_student --paths.train ${vars.made}/depression/train.jsonl --paths.dev ${vars.made}/depression/dev.jsonl --paths.phrases ${vars.made}/depression/phrases.txt --paths.taught ${vars.made}/depression/taught.npz
      - python -m tcm_spacy.cli train calibrate ${vars.made}/depression/dev.jsonl ${vars.runs}/depression_calibrated --pipeline ${vars.runs}/depression_student/model-last
      - python -m tcm_spacy.components.depression.training.fit_gate ${vars.made}/depression ${vars.runs}/depression_calibrated ${vars.runs}/depression_gated
    deps: ["${vars.made}/yian", "${vars.depression_data}", assets/labels/depression.jsonl, tcm_spacy/components/depression/data, tcm_spacy/components/depression/training/data, configs/depression.cfg]
    outputs: ["${vars.runs}/depression_gated"]
  - name: depression-screen
    help: Fit and cross-validate the screening score
    script: ["python -m tcm_spacy.cli train screen ${vars.depression_cohort} ${vars.runs}/depression --pipeline ${vars.runs}/depression_gated ${vars.cohort_args}"]
    deps: ["${vars.runs}/depression_gated", "${vars.depression_cohort}"]
    outputs: ["${vars.runs}/depression"]
  - name: intent-teachers
    help: Split the queries, and train S-BCN on BERT from several seeds, a recurrent S-BCN from those, and plain BERT
    script:
      - python -m tcm_spacy.components.intent.training.convert ${vars.intent_data} ${vars.made}/intent --case-records ${vars.unlabelled} ${vars.intent_args}
      - python -m tcm_spacy.components.intent.training.teachers configs/intent_transformer.cfg ${vars.made}/intent ${vars.runs}/intent_teachers --encoder ${vars.bert} --count ${vars.intent_teachers} --gpu-id ${vars.gpu_id}
      - python -m tcm_spacy.components.intent.training.distil ${vars.made}/intent ${vars.runs}/intent_teachers --gpu-id ${vars.gpu_id}
      - python -m spacy train configs/intent_recurrent.cfg -o ${vars.runs}/intent_stage1 --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --gpu-id ${vars.gpu_id} --paths.distilled ${vars.made}/intent/distilled.jsonl --paths.char_vectors ${vars.bert} --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 400
      - python -m spacy train configs/intent_recurrent.cfg -o ${vars.runs}/intent_recurrent --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --gpu-id ${vars.gpu_id} --paths.distilled ${vars.made}/intent/distilled.jsonl --paths.start_from ${vars.runs}/intent_stage1/model-last
      - python -m tcm_spacy.components.intent.training.ensemble ${vars.made}/intent ${vars.runs}/intent_recurrent/model-last --gpu-id ${vars.gpu_id}
      - python -m spacy train configs/intent_plain_bert.cfg -o ${vars.runs}/intent_bert --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --gpu-id ${vars.gpu_id} --paths.distilled ${vars.made}/intent/model_labelled.jsonl --vars.encoder ${vars.bert} --vars.batch_size 32 --components.tcm_intent.consistency 0 --corpora.train.labelled_share 0.65 --training.optimizer.learn_rate.total_steps 550
    deps: ["${vars.made}/yian", "${vars.intent_data}", assets/labels, configs/intent_transformer.cfg, configs/intent_recurrent.cfg, configs/intent_plain_bert.cfg]
    outputs: ["${vars.runs}/intent_teachers", "${vars.runs}/intent_recurrent", "${vars.runs}/intent_bert"]
  - name: intent
    help: Let the last two and TF-IDF teach the light S-BCN, calibrate it, and score it beside TF-IDF
    script:
      - python -m tcm_spacy.components.intent.training.ensemble ${vars.made}/intent ${vars.runs}/intent_recurrent/model-last --transformer ${vars.runs}/intent_bert/model-last --gpu-id ${vars.gpu_id}
      - python -m tcm_spacy.components.intent.training.student configs/intent.cfg ${vars.made}/intent ${vars.runs}/intent_student --embeddings ${vars.runs}/intent_recurrent/model-last
      - python -m tcm_spacy.components.intent.training.calibrate ${vars.made}/intent ${vars.runs}/intent_student ${vars.runs}/intent --added assets/labels/intent_added.jsonl
      - python -m tcm_spacy.components.intent.training.evaluate ${vars.made}/intent ${vars.runs}/intent
    deps: ["${vars.runs}/intent_recurrent", "${vars.runs}/intent_bert", assets/labels, configs/intent.cfg]
    outputs: ["${vars.runs}/intent"]
  - name: assemble
    help: Put the trained components in the place of the default's
    script:
      - >-
        python -m tcm_spacy.cli train assemble ${vars.runs}/pipeline --base tcm_spacy
        ${vars.runs}/cases/model-best:tcm_cases ${vars.ner_model}:tcm_ner
        ${vars.runs}/quantities/model-best:tcm_quantities ${vars.runs}/quantity_linker/model-best:tcm_quantity_linker
        ${vars.runs}/syndrome/pipeline:tcm_syndrome ${vars.runs}/syndrome/pipeline:tcm_syndrome_rules
        ${vars.runs}/depression:tcm_depression ${vars.runs}/intent:tcm_intent
    outputs: ["${vars.runs}/pipeline"]
    no_skip: true
  - name: evaluate
    help: Score the assembled pipeline's entities on the dev passages
    script: ["python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/pipeline ${vars.made}/ner/dev.spacy"]
  - name: package
    help: Build the assembled pipeline as zh_tcm_custom, to install and load by that name
    script: ["python -m spacy package ${vars.runs}/pipeline ${vars.runs} --name tcm_custom --version 0.1.0 --build ${vars.package_build} --force"]
  - name: ship
    help: Make the assembled pipeline this clone's default
    script: ["python -m tcm_spacy.cli train assemble tcm_spacy/pipeline --base ${vars.runs}/pipeline"]

  # Small models that live in the package's data folders. These steps write them in place.
  - name: ship-segmenter
    help: Train the word-boundary model into the package
    script: ["python -m tcm_spacy.cli train words ${vars.words_data} tcm_spacy/text/data/boundaries.safetensors"]
  - name: context-train
    help: Fit the two classifiers of tcm_context into the package, and score them
    script: ["python -m tcm_spacy.components.context.training.fit tcm_spacy/components/context/data --corpora ${vars.corpora}"]
  - name: codes-fit
    help: Fit the ranking of codes into the package
    script: ["python -m tcm_spacy.components.codes.training.ranking fit ${vars.corpora}/codes/icd10.xlsx ${vars.corpora}/codes/CHIP-CDN_train.json tcm_spacy/components/codes/data/ranking.tsv"]
  - name: medications-fit
    help: Fit the model of a drug's status into the package
    script: ["python -m tcm_spacy.components.medications.training.status fit assets/labels/medications.jsonl tcm_spacy/components/medications/data/status.tsv --corpora ${vars.corpora}"]

  # The comparisons behind docs/figures. Each needs the steps above that it reads from.
  - name: lexicon-coverage
    help: Say how many mentions of each NER corpus the lexicon knows
    script: ["python -m tcm_spacy.components.entities.training.coverage ${vars.made}/ner/train"]
  - name: ner-compare
    help: Train and score the paper's four recognisers, and our best small and large ones, on tcm_bio
    script:
      - python -m spacy train configs/ner_bilstm.cfg -o ${vars.runs}/tcm_bio/bilstm --paths.train ${vars.made}/ner/tcm_bio/train.spacy --paths.dev ${vars.made}/ner/tcm_bio/dev.spacy --components.tcm_ner.model.@architectures tcm_spacy.BiLSTMSoftmax.v1
      - python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/bilstm/model-best ${vars.made}/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/bilstm/test.json
      - python -m spacy train configs/ner_bilstm.cfg -o ${vars.runs}/tcm_bio/bilstm_crf --paths.train ${vars.made}/ner/tcm_bio/train.spacy --paths.dev ${vars.made}/ner/tcm_bio/dev.spacy
      - python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/bilstm_crf/model-best ${vars.made}/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/bilstm_crf/test.json
      - python -m spacy train configs/ner_tcm_bio.cfg -o ${vars.runs}/tcm_bio/small --paths.train ${vars.made}/ner/tcm_bio/train.spacy --paths.dev ${vars.made}/ner/tcm_bio/dev.spacy
      - python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/small/model-best ${vars.made}/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/small/test.json
      - python -m spacy train configs/ner_transformer.cfg -o ${vars.runs}/tcm_bio/bert --gpu-id ${vars.gpu_id} --paths.train ${vars.made}/ner/tcm_bio/train.spacy --paths.dev ${vars.made}/ner/tcm_bio/dev.spacy --paths.encoder ${vars.bert}
      - python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/bert/model-best ${vars.made}/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/bert/test.json
      - python -m spacy train configs/ner_transformer.cfg -o ${vars.runs}/tcm_bio/domain_bert --gpu-id ${vars.gpu_id} --paths.train ${vars.made}/ner/tcm_bio/train.spacy --paths.dev ${vars.made}/ner/tcm_bio/dev.spacy --paths.encoder ${vars.runs}/encoder
      - python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/domain_bert/model-best ${vars.made}/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/domain_bert/test.json
      - python -m spacy train configs/ner_transformer.cfg -o ${vars.runs}/tcm_bio/best --gpu-id ${vars.gpu_id} --paths.train ${vars.made}/ner/tcm_bio/train.spacy --paths.dev ${vars.made}/ner/tcm_bio/dev.spacy --paths.encoder ${vars.bert} --training.max_steps 1800 --training.eval_frequency 300 --training.optimizer.learn_rate.initial_rate 0.00008 --components.tcm_ner.model.dropout 0.4 --components.tcm_ner.model.learn_rate_scale 15
      - python -m tcm_spacy.components.entities.training.evaluate ${vars.runs}/tcm_bio/best/model-best ${vars.made}/ner/tcm_bio/test.spacy --output ${vars.runs}/tcm_bio/best/test.json
  - name: ner-speed
    help: Time the default tcm_ner against BERT-BiLSTM-CRF
    script: ["python benchmarks/ner_speed.py ${vars.made}/yian/test.jsonl tcm_spacy configs/ner_transformer.cfg --cases 32"]
  - name: pretrain-two-cores
    help: Pre-train a four-layer BERT for an hour on a CPU. Run it again to resume
    script: ["python -m tcm_spacy.cli train encoder ${vars.made}/yian ${vars.runs}/encoder_two_cores"]
  - name: transformer-pipeline
    help: Train a pipeline on one shared transformer, and build it as a wheel
    script:
      - python -m spacy train configs/pipeline_transformer.cfg -o ${vars.runs}/pipeline_transformer --gpu-id ${vars.gpu_id} --paths.encoder ${vars.runs}/encoder --paths.train ${vars.made}/ner/train/labelled.spacy --paths.dev ${vars.made}/ner/dev.spacy
      - python -m spacy package ${vars.runs}/pipeline_transformer/model-best ${vars.runs} --name tcm_trf --version 0.1.0 --build wheel --force
  - name: codes-evaluate
    help: Score the shipped ranking of codes, and TF-IDF
    script: ["python -m tcm_spacy.components.codes.training.ranking evaluate ${vars.corpora}/codes/icd10.xlsx ${vars.corpora}/codes/CHIP-CDN_train.json"]
  - name: medications-evaluate
    help: Score the shipped statuses and routes, and the rules alone
    script: ["python -m tcm_spacy.components.medications.training.status evaluate assets/labels/medications.jsonl --corpora ${vars.corpora}"]
  - name: quantities-evaluate
    help: Compare the grammar, the models and the default, the full tree and the pruned; check numerals
    script:
      - python -m spacy train configs/quantity_linker.cfg -o ${vars.runs}/quantity_linker_full_tree --paths.train ${vars.made}/quantities/train.jsonl --paths.dev ${vars.made}/quantities/dev.jsonl --paths.parser ${vars.runs}/quantity_parser/model-best --components.tcm_quantity_linker.model.prune false
      - python -m tcm_spacy.components.quantities.training.evaluate ${vars.made}/quantities/test.jsonl --linker ${vars.runs}/quantity_linker_full_tree/model-best
      - python benchmarks/numerals.py ${vars.corpora}/quantity/recognizers_text
  - name: syndrome-evaluate
    help: Name coverage, the table of models, the evidence test and cross-validation on the TCM-SD sample
    script:
      - python -m tcm_spacy.components.syndrome.training.evaluate coverage ${vars.corpora}
      - python -m tcm_spacy.components.syndrome.training.evaluate table ${vars.runs}/syndrome/pipeline ${vars.runs}/syndrome/model-last ${vars.made}/syndrome
      - python -m tcm_spacy.components.syndrome.training.evaluate calibration ${vars.runs}/syndrome/pipeline ${vars.made}/syndrome
      - python -m tcm_spacy.components.syndrome.training.evaluate evidence ${vars.runs}/syndrome/pipeline ${vars.made}/syndrome
      - python -m tcm_spacy.components.syndrome.training.evaluate cross-validate configs/syndrome.cfg ${vars.corpora}
  - name: depression-continue
    help: Continue the packaged encoder on all labels, and fit a gate to it, as the shipped gate was made
    script:
      - python -m tcm_spacy.components.depression.training.convert ${vars.depression_data} ${vars.made}/depression --case-records ${vars.unlabelled}
      - python -m tcm_spacy.components.depression.training.tune ${vars.made}/depression ${vars.runs}/depression_teacher --model ${vars.sentence_encoder} --steps 130
      - python -m tcm_spacy.components.depression.training.teach ${vars.runs}/depression_teacher ${vars.made}/depression ${vars.made}/depression/taught.npz --base tcm_spacy
      - python -m tcm_spacy.components.depression.training.teach tcm_spacy ${vars.made}/depression ${vars.made}/depression/remembered.npz --pipeline
      - python -m spacy train configs/depression.cfg -o ${vars.runs}/depression_taught --paths.train ${vars.made}/depression/train.jsonl --paths.dev ${vars.made}/depression/dev.jsonl --paths.phrases ${vars.made}/depression/phrases.txt --paths.taught ${vars.made}/depression/taught.npz ${vars.depression_continued}
      - python -m spacy train configs/depression.cfg -o ${vars.runs}/depression_reminded --paths.train ${vars.made}/depression/train.jsonl --paths.dev ${vars.made}/depression/dev.jsonl --paths.phrases ${vars.made}/depression/phrases.txt --paths.taught ${vars.made}/depression/remembered.npz ${vars.depression_continued}
      - python -m tcm_spacy.components.depression.training.average ${vars.runs}/depression_taught/model-last ${vars.runs}/depression_reminded/model-last -o ${vars.runs}/depression_averaged
      - python -m tcm_spacy.cli train calibrate ${vars.made}/depression/dev.jsonl ${vars.runs}/depression_calibrated --pipeline ${vars.runs}/depression_averaged --self-harm-epsilon 0.72
      - python -m tcm_spacy.components.depression.training.fit_gate ${vars.made}/depression ${vars.runs}/depression_calibrated ${vars.runs}/depression_gated
  - name: depression-compare
    help: Compare literal seeds, Word2Vec, Doc2Vec, Sentence-BERT and the student, with a sweep of epsilon
    script: ["python -m tcm_spacy.components.depression.training.compare ${vars.made}/depression literal word2vec doc2vec untuned ${vars.runs}/depression_teacher student --pipeline ${vars.runs}/depression --corpora ${vars.corpora}"]
  - name: intent-compare
    help: Train plain BERT and stage 2 alone the same way, and score them beside S-BCN
    script:
      - python -m spacy train configs/intent_plain_bert.cfg -o ${vars.runs}/intent_plain --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --vars.encoder ${vars.bert} --gpu-id ${vars.gpu_id}
      - python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_stage2_alone --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --vars.encoder ${vars.bert} --training.optimizer.learn_rate.total_steps 500 --gpu-id ${vars.gpu_id}
      - python -m tcm_spacy.components.intent.training.evaluate ${vars.made}/intent ${vars.runs}/intent_teachers/0/model-last ${vars.runs}/intent_stage2_alone/model-last ${vars.runs}/intent_plain/model-last --gpu-id ${vars.gpu_id}
  - name: intent-self-train
    help: Train all three again with the teachers' labels, and score them
    script:
      - python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_self_stage1 --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --vars.encoder ${vars.bert} --paths.distilled ${vars.made}/intent/self_training.jsonl --vars.batch_size 96 --components.tcm_intent.stage 1 --training.optimizer.learn_rate.total_steps 100 --gpu-id ${vars.gpu_id}
      - python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_self --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --vars.encoder ${vars.bert} --paths.distilled ${vars.made}/intent/self_training.jsonl --vars.batch_size 96 --system.seed 100 --paths.start_from ${vars.runs}/intent_self_stage1/model-last --training.optimizer.learn_rate.total_steps 900 --gpu-id ${vars.gpu_id}
      - python -m spacy train configs/intent_transformer.cfg -o ${vars.runs}/intent_self_stage2_alone --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --vars.encoder ${vars.bert} --paths.distilled ${vars.made}/intent/self_training.jsonl --vars.batch_size 96 --training.optimizer.learn_rate.total_steps 1000 --gpu-id ${vars.gpu_id}
      - python -m spacy train configs/intent_plain_bert.cfg -o ${vars.runs}/intent_self_plain --paths.train ${vars.made}/intent/train.jsonl --paths.dev ${vars.made}/intent/tune.jsonl --vars.encoder ${vars.bert} --paths.distilled ${vars.made}/intent/self_training.jsonl --vars.batch_size 96 --training.optimizer.learn_rate.total_steps 1000 --gpu-id ${vars.gpu_id}
      - python -m tcm_spacy.components.intent.training.evaluate ${vars.made}/intent ${vars.runs}/intent_self/model-last ${vars.runs}/intent_self_stage2_alone/model-last ${vars.runs}/intent_self_plain/model-last --gpu-id ${vars.gpu_id}
  - name: intent-few-shot
    help: Score intents added from 1, 5 and 20 examples, beside untuned sentence embeddings
    script: ["python -m tcm_spacy.components.intent.training.few_shot ${vars.made}/intent --model ${vars.runs}/intent --baseline ${vars.sentence_encoder}"]

# Third-party data, never committed. Terms are in docs/model-card.md. The forum workbook has no
# checksum: the weights were trained on a copy without its links, dates and test posts.
assets:
  - {dest: "${vars.corpora}/syndrome/tcm_sd_500/medical_case.json", url: "${vars.github}/ZJUFanLab/TCMChat/38e0016d4f75885d482c3f4e9253d3bb1d1e884a/evaluation/resources/medical_case/medical_case.json", checksum: "0fd64f1ce857ffe58019bf806e0a8d40"}
  - {dest: "${vars.corpora}/syndrome/gbt_16751_text/中医临床诊疗术语证候.txt", url: "${vars.github}/ZJUFanLab/TCMChat/38e0016d4f75885d482c3f4e9253d3bb1d1e884a/data/sample/pretrain/train/books/国标/中医临床诊疗术语证候.txt", checksum: "9ada8293d758f8a7f4dd3ba77d118594"}
  - {dest: "${vars.corpora}/syndrome/tcm_sd_knowledge/syndrome_knowledge.json", url: "${vars.github}/CodeDuoGun/deepseek_lora/a232c9a57df8212d972327376fa380b151b41143/medical/data/tcm_data/syndrome_knowledge.json", checksum: "0a10a32c1fff936729b931ec034bdf95"}
  - {dest: "${vars.corpora}/syndrome/tcmeval_sdt/Train_TCM_Data_v1.json", url: "${vars.github}/zhuyan166/TCMEval/12473b50ce94ad2fd22b1e984b826b0a618c4407/evaluation/TCMEval-SDT/data/Train_TCM_Data_v1.json", checksum: "3b666557377df69b60ab293235dd2dfa"}
  - {dest: "${vars.corpora}/syndrome/best4sdt/TCM_SDT.json", url: "${vars.github}/DYJG-research/TCM-BEST4SDT/9840701af80c295829fc9babdc065ec667886727/TCM_SDT.json", checksum: "36aac279a5ad17c32d2b2d1ff32c8b1d"}
  - {dest: "${vars.corpora}/syndrome/tcwmsdt/TCWM-PIWEIBING.json", url: "${vars.github}/DYJG-research/TCWMSDT/6b0b5763593e4719c4f0ca69f011bbaaf368edc4/finall_exam_data/TCWM-PIWEIBING.json", checksum: "d381db36d43d5f800a7f30544b6732e7"}
  - {dest: "${vars.corpora}/syndrome/mtcmb/TCM-Diagnosis.jsonl", url: "${vars.github}/Wayyuanyuan/MTCMB/faffd813c67fe012cef74277a23270d5dd6db9b8/data/TCM-Diagnosis.jsonl", checksum: "31bce03740706bda51e37dc02ef3c279"}
  - {dest: "${vars.corpora}/terms/gbt_tables/中医证候对照表.xlsx", url: "${vars.github}/keviness/Open-source-data-for-Traditional-Chinese-medicine/4e00b750619cc6d711fd009edb59dcc2b723c2d8/中医标准化相关/中医证候对照表.xlsx", checksum: "6c408888c1d3ead09197223903fb33c0"}
  - {dest: "${vars.corpora}/corpus/yian_classical/360-徐批叶天士晚年方案真本.txt", url: "${vars.books_url}/360-徐批叶天士晚年方案真本.txt", checksum: "3bc2f0defb737261a9e845061af0de76"}
  - {dest: "${vars.corpora}/corpus/yian_classical/361-吴鞠通医案.txt", url: "${vars.books_url}/361-吴鞠通医案.txt", checksum: "f73c3966fdef73828855c003a1aee524"}
  - {dest: "${vars.corpora}/corpus/yian_classical/365-古今医案按.txt", url: "${vars.books_url}/365-古今医案按.txt", checksum: "c7984502dfa327d6afe061a5254b2a1c"}
  - {dest: "${vars.corpora}/corpus/yian_classical/367-临证指南医案.txt", url: "${vars.books_url}/367-临证指南医案.txt", checksum: "a127a2c6164b9da62d044f4f21350b7e"}
  - {dest: "${vars.corpora}/corpus/yian_classical/371-叶天士医案精华.txt", url: "${vars.books_url}/371-叶天士医案精华.txt", checksum: "7f5879696917e159f6ccca121d0fa3d0"}
  - {dest: "${vars.corpora}/corpus/yian_classical/373-丁甘仁医案.txt", url: "${vars.books_url}/373-丁甘仁医案.txt", checksum: "da42153b55e5b81921c565b896974f18"}
  - {dest: "${vars.corpora}/corpus/yian_classical/374-三家医案合刻.txt", url: "${vars.books_url}/374-三家医案合刻.txt", checksum: "93a8f4932237d89901ba7a966415ae87"}
  - {dest: "${vars.corpora}/corpus/yian_classical/376-也是山人医案.txt", url: "${vars.books_url}/376-也是山人医案.txt", checksum: "5865fe86909631a5c2ef42fa35496d68"}
  - {dest: "${vars.corpora}/corpus/yian_classical/378-王氏医案绎注.txt", url: "${vars.books_url}/378-王氏医案绎注.txt", checksum: "25f5643f1656b71205bb6e63d2d3a2cb"}
  - {dest: "${vars.corpora}/corpus/yian_classical/380-未刻本叶氏医案.txt", url: "${vars.books_url}/380-未刻本叶氏医案.txt", checksum: "a2d1c879fdb20d5f1a7282ea726fbde5"}
  - {dest: "${vars.corpora}/corpus/yian_classical/382-回春录.txt", url: "${vars.books_url}/382-回春录.txt", checksum: "ac22a12bdd9d990985da7bfd955f132b"}
  - {dest: "${vars.corpora}/corpus/yian_classical/383-何澹安医案.txt", url: "${vars.books_url}/383-何澹安医案.txt", checksum: "68166059236c63cb516801b8e428c250"}
  - {dest: "${vars.corpora}/corpus/yian_classical/385-奇症汇.txt", url: "${vars.books_url}/385-奇症汇.txt", checksum: "efe1ded54c67678cc78792e168df0971"}
  - {dest: "${vars.corpora}/corpus/yian_classical/388-花韵楼医案.txt", url: "${vars.books_url}/388-花韵楼医案.txt", checksum: "cb74bc3e0a6140914c0a4867ffe83508"}
  - {dest: "${vars.corpora}/corpus/yian_classical/391-眉寿堂方案选存.txt", url: "${vars.books_url}/391-眉寿堂方案选存.txt", checksum: "4fba3e4183a15362872091d50dc131c0"}
  - {dest: "${vars.corpora}/corpus/yian_classical/395-凌临灵方.txt", url: "${vars.books_url}/395-凌临灵方.txt", checksum: "ad5b8fc6b4a290ddef3849252202c838"}
  - {dest: "${vars.corpora}/corpus/yian_classical/396-孙文垣医案.txt", url: "${vars.books_url}/396-孙文垣医案.txt", checksum: "c9c39cc020fe23eaf85c10f3e7420289"}
  - {dest: "${vars.corpora}/corpus/yian_classical/398-马培之医案.txt", url: "${vars.books_url}/398-马培之医案.txt", checksum: "19cced5fe4327a677679684a106df655"}
  - {dest: "${vars.corpora}/corpus/yian_classical/399-张聿青医案.txt", url: "${vars.books_url}/399-张聿青医案.txt", checksum: "343c65af325ed0b2b9356246b09523bc"}
  - {dest: "${vars.corpora}/corpus/yian_classical/400-张畹香医案.txt", url: "${vars.books_url}/400-张畹香医案.txt", checksum: "d58ec947ef0260cedf3f5bb9338f34bc"}
  - {dest: "${vars.corpora}/corpus/yian_classical/401-曹仁伯医案论.txt", url: "${vars.books_url}/401-曹仁伯医案论.txt", checksum: "3d4fc544e20c397fc2c15c6617fd144f"}
  - {dest: "${vars.corpora}/corpus/yian_classical/403-寓意草.txt", url: "${vars.books_url}/403-寓意草.txt", checksum: "3a905e18f2dd4978ef79b767d3d36622"}
  - {dest: "${vars.corpora}/corpus/yian_classical/404-程杏轩医案.txt", url: "${vars.books_url}/404-程杏轩医案.txt", checksum: "41dea99d054a301a7b421be6b0d54926"}
  - {dest: "${vars.corpora}/corpus/yian_classical/409-丛桂草堂医案.txt", url: "${vars.books_url}/409-丛桂草堂医案.txt", checksum: "71e6b8a723757b97ad87b0de8b19b572"}
  - {dest: "${vars.corpora}/corpus/yian_classical/416-续名医类案.txt", url: "${vars.books_url}/416-续名医类案.txt", checksum: "99029d79d8f8fa9e543e18d086aee51d"}
  - {dest: "${vars.corpora}/corpus/yian_classical/419-王旭高临证医案.txt", url: "${vars.books_url}/419-王旭高临证医案.txt", checksum: "0792523a069fd440feab223d5af9c728"}
  - {dest: "${vars.corpora}/corpus/yian_classical/420-邵兰荪医案.txt", url: "${vars.books_url}/420-邵兰荪医案.txt", checksum: "01f87776bdfe040f797e30b0e414408a"}
  - {dest: "${vars.corpora}/corpus/yian_classical/662-仿寓意草.txt", url: "${vars.books_url}/662-仿寓意草.txt", checksum: "501b8176856f17935b6672e0b003232a"}
  - {dest: "${vars.corpora}/corpus/yian_classical/663-洄溪医案.txt", url: "${vars.books_url}/663-洄溪医案.txt", checksum: "fb799d936cc0138a3a3f0afe2cdca0cf"}
  - {dest: "${vars.corpora}/corpus/yian_classical/664-许氏医案.txt", url: "${vars.books_url}/664-许氏医案.txt", checksum: "a5385a3e60fd04dae213b328139831a6"}
  - {dest: "${vars.corpora}/corpus/yian_classical/666-一瓢医案.txt", url: "${vars.books_url}/666-一瓢医案.txt", checksum: "831177fd1c777df33b23c7c2607287db"}
  - {dest: "${vars.corpora}/corpus/yian_classical/673-旧德堂医案.txt", url: "${vars.books_url}/673-旧德堂医案.txt", checksum: "935ca2e6a182c4bffce85b5850e2fa98"}
  - {dest: "${vars.corpora}/corpus/yian_classical/677-诊余举隅录.txt", url: "${vars.books_url}/677-诊余举隅录.txt", checksum: "7dd163a7189942bd7af974d03eb26723"}
  - {dest: "${vars.corpora}/corpus/yian_classical/678-醉花窗医案.txt", url: "${vars.books_url}/678-醉花窗医案.txt", checksum: "f647a2948a304e636c6d4f02edce54b3"}
  - {dest: "${vars.corpora}/corpus/yian_classical/680-增补评注柳选医案.txt", url: "${vars.books_url}/680-增补评注柳选医案.txt", checksum: "96f59b040d07f3dc656f5156fe1815bd"}
  - {dest: "${vars.corpora}/corpus/yian_modern/670-陈友芝医案.txt", url: "${vars.books_url}/670-陈友芝医案.txt", checksum: "c5b0f0b3f347c3b9b50bd2750e9ed3f2"}
  - {dest: "${vars.corpora}/corpus/yian_modern/671-范中林六经辨证医案.txt", url: "${vars.books_url}/671-范中林六经辨证医案.txt", checksum: "6388d2e5631b1937bd5c1b5b77543226"}
  - {dest: "${vars.corpora}/corpus/yian_modern/674-吴佩衡医案.txt", url: "${vars.books_url}/674-吴佩衡医案.txt", checksum: "e8f754f6d9300c51c862be6cdb9a285c"}
  - {dest: "${vars.corpora}/corpus/yian_modern/675-姚贞白医案.txt", url: "${vars.books_url}/675-姚贞白医案.txt", checksum: "3ef76b7a00971cdd957c5895d8cee01a"}
  - {dest: "${vars.corpora}/corpus/yian_modern/676-医学经验录·医案.txt", url: "${vars.books_url}/676-医学经验录·医案.txt", checksum: "622e8047ae705a14d064f324bf14df11"}
  - {dest: "${vars.corpora}/corpus/yian_modern/679-章次公医案.txt", url: "${vars.books_url}/679-章次公医案.txt", checksum: "4e106bab91fef4b5fa783feb1703db9e"}
  - {dest: "${vars.corpora}/corpus/yian_modern/681-赵绍琴临证验案精选上.txt", url: "${vars.books_url}/681-赵绍琴临证验案精选上.txt", checksum: "6a2b00427596541516c0dda149eef716"}
  - {dest: "${vars.corpora}/corpus/yian_modern/682-戴丽三医疗经验选.txt", url: "${vars.books_url}/682-戴丽三医疗经验选.txt", checksum: "7ae471a76900bde49d726626853efb1e"}
  - {dest: "${vars.corpora}/corpus/yian_modern/683-近现代名医验案类编.txt", url: "${vars.books_url}/683-近现代名医验案类编.txt", checksum: "7671bd07efd20279dfe4a6aa100ae5d5"}
  - {dest: "${vars.corpora}/corpus/yian_modern/684-三十年临证经验集.txt", url: "${vars.books_url}/684-三十年临证经验集.txt", checksum: "653e694918077725fc247011c7fd201d"}
  - {dest: "${vars.corpora}/corpus/yian_modern/686-中医临证经验与方法.txt", url: "${vars.books_url}/686-中医临证经验与方法.txt", checksum: "c55dac830cf15a20b54e6319c7925f46"}
  - {dest: "${vars.corpora}/corpus/ckcest_cases/test.txt", url: "${vars.github}/yao8839836/tcm_bert/b0264deb1d95ac413fdf1032e68715df75d1b930/TCMdata/test.txt", checksum: "b8f07c92a7ae5763340c224de45ece0e"}
  - {dest: "${vars.corpora}/corpus/ckcest_cases/train.txt", url: "${vars.github}/yao8839836/tcm_bert/b0264deb1d95ac413fdf1032e68715df75d1b930/TCMdata/train.txt", checksum: "711db94541d2044eb991d379eba340c1"}
  - {dest: "${vars.corpora}/corpus/ckcest_cases/val.txt", url: "${vars.github}/yao8839836/tcm_bert/b0264deb1d95ac413fdf1032e68715df75d1b930/TCMdata/val.txt", checksum: "c90bbd9f334d66d0a42f00f7801717b4"}
  - {dest: "${vars.corpora}/syntax/amttl_cws/forum_dev.txt", url: "${vars.github}/adapt-sjtu/AMTTL/538258cdcc58dc66761e87db690658da5c0f498f/medical_data/forum_dev.txt", checksum: "71b7b7052a1aae983aa5c24f2073a5d5"}
  - {dest: "${vars.corpora}/syntax/amttl_cws/forum_test.txt", url: "${vars.github}/adapt-sjtu/AMTTL/538258cdcc58dc66761e87db690658da5c0f498f/medical_data/forum_test.txt", checksum: "17851f42e0fc7d4fd18092886cb5f76a"}
  - {dest: "${vars.corpora}/syntax/amttl_cws/forum_train.txt", url: "${vars.github}/adapt-sjtu/AMTTL/538258cdcc58dc66761e87db690658da5c0f498f/medical_data/forum_train.txt", checksum: "3e4d49166179a41cc3c59e61006d8c77"}
  - {dest: "${vars.corpora}/syntax/ud_gsd_r1.4/zh-ud-dev.conllu", url: "${vars.github}/UniversalDependencies/UD_Chinese-GSD/1daf680fe41f39e71cfe83311121cbd13f954d2e/zh-ud-dev.conllu", checksum: "c59c7d5a059f0ce4541b652429ef5d9b"}
  - {dest: "${vars.corpora}/syntax/ud_gsd_r1.4/zh-ud-test.conllu", url: "${vars.github}/UniversalDependencies/UD_Chinese-GSD/1daf680fe41f39e71cfe83311121cbd13f954d2e/zh-ud-test.conllu", checksum: "6ae35412f0bd1dd7ece6515d45dccf9f"}
  - {dest: "${vars.corpora}/syntax/ud_gsd_r1.4/zh-ud-train.conllu", url: "${vars.github}/UniversalDependencies/UD_Chinese-GSD/1daf680fe41f39e71cfe83311121cbd13f954d2e/zh-ud-train.conllu", checksum: "aea27f15d2befdeebbefbc63a2135af5"}
  - {dest: "${vars.corpora}/ner/tcm_bio/medical.dev", url: "${vars.github}/JYRoy/LLM-ChineseMedicine-NER/14a288d5625e35115f7d019676bf8c27b13bb3fe/data/medical.dev", checksum: "d27ade956ce5ef72e895f1364e112439"}
  - {dest: "${vars.corpora}/ner/tcm_bio/medical.test", url: "${vars.github}/JYRoy/LLM-ChineseMedicine-NER/14a288d5625e35115f7d019676bf8c27b13bb3fe/data/medical.test", checksum: "151892fcf3d36051b3080e14c520c388"}
  - {dest: "${vars.corpora}/ner/tcm_bio/medical.train", url: "${vars.github}/JYRoy/LLM-ChineseMedicine-NER/14a288d5625e35115f7d019676bf8c27b13bb3fe/data/medical.train", checksum: "9c4f08d32db89f6aad9eadb12edecb54"}
  - {dest: "${vars.corpora}/ner/tianchi_inserts/round1_train.zip", url: "${vars.github}/kingsunfather/ChineseMedicineNER/199075fae2082508da0ea4dc6bb75047ebd39b21/data/round1_train.zip", checksum: "da02c8884bcb204e37027185d29f4204"}
  - {dest: "${vars.corpora}/ner/mc_tcmner/test.txt", url: "${vars.github}/cshan-github/TCM_NER_datasets/c56a8f019b10a06bd7cb9541d4917307e1bde872/test.txt", checksum: "54e9975ea63abf376edd27ae4867f2a3"}
  - {dest: "${vars.corpora}/ner/mc_tcmner/train.txt", url: "${vars.github}/cshan-github/TCM_NER_datasets/c56a8f019b10a06bd7cb9541d4917307e1bde872/train.txt", checksum: "ee016e734faba5b4476b8eecf2ecd149"}
  - {dest: "${vars.corpora}/ner/formula_commentary/dataset1.json", url: "${vars.github}/Xuan-Lai/TCM-NER/2f94d61d76957b82ab5b3690a75c92751bb9582e/Dataset/Dataset1/dataset1.json", checksum: "463e3265424eb738255c2982495e7ab2"}
  - {dest: "${vars.corpora}/ner/chip_cdee/CHIP-CDEE_train.json", description: "Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414", checksum: "9d0700a4db79dcd849e7818c0f144d06"}
  - {dest: "${vars.corpora}/codes/CHIP-CDN_train.json", description: "Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414", checksum: "2940ff04e91f52722f10010e5cbc1f18"}
  - {dest: "${vars.corpora}/codes/icd10.xlsx", description: "The ICD-10 workbook (北京临床版v601) that comes with CHIP-CDN", checksum: "4afcf3befe4e100bbd78671aa6cc0120"}
  - {dest: "${vars.corpora}/quantity/yidu_s4k/train.json", url: "${vars.github}/kayson666/CCKS2019-NER/b5ab877141b5170ba9c1f6c9ff232b77c0849b59/BiLSTM-CRF/data/train.json", checksum: "2a66f3e56ee10351ec07d018a658a44e"}
  - {dest: "${vars.corpora}/quantity/yidu_s4k/dev.json", url: "${vars.github}/kayson666/CCKS2019-NER/b5ab877141b5170ba9c1f6c9ff232b77c0849b59/BiLSTM-CRF/data/dev.json", checksum: "83ee1da8ed91ec0ea40887e59271317e"}
  - {dest: "${vars.corpora}/quantity/tumour_size/subtask2_training_part1.xlsx", url: "${vars.github}/Fzzf0711/CCKS2019_subtask2/f37429e8a487ac1aa272967db2edf8a3246211a4/metastatic_sentence_classification/data/source_data/subtask2_training_part1.xlsx", checksum: "21556cf5d0c08c9a5b3e7ee421fe962f"}
  - {dest: "${vars.corpora}/quantity/tumour_size/subtask2_training_part2.xlsx", url: "${vars.github}/Fzzf0711/CCKS2019_subtask2/f37429e8a487ac1aa272967db2edf8a3246211a4/metastatic_sentence_classification/data/source_data/subtask2_training_part2.xlsx", checksum: "569348cb52cd678f4f3dcdc60810603d"}
  - {dest: "${vars.corpora}/quantity/recognizers_text/NumberModel.json", url: "${vars.github}/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/Number/Chinese/NumberModel.json", checksum: "f1ed8a1e73be1771c0c4d505056e23b3"}
  - {dest: "${vars.corpora}/quantity/recognizers_text/NumberRangeModel.json", url: "${vars.github}/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/Number/Chinese/NumberRangeModel.json", checksum: "9bdbfa5d2b9cf239297e7ca4348c2659"}
  - {dest: "${vars.corpora}/quantity/recognizers_text/OrdinalModel.json", url: "${vars.github}/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/Number/Chinese/OrdinalModel.json", checksum: "7d8c5496ba5aadf81df56080c0c34d1a"}
  - {dest: "${vars.corpora}/quantity/recognizers_text/PercentModel.json", url: "${vars.github}/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/Number/Chinese/PercentModel.json", checksum: "4edf7c3ea41a6ef17f7edc0b3d9622f7"}
  - {dest: "${vars.corpora}/quantity/recognizers_text/AgeModel.json", url: "${vars.github}/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/NumberWithUnit/Chinese/AgeModel.json", checksum: "a40c86d6b783a3387b95af0b8393fbd5"}
  - {dest: "${vars.corpora}/quantity/recognizers_text/DimensionModel.json", url: "${vars.github}/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/NumberWithUnit/Chinese/DimensionModel.json", checksum: "83fdee8b4ad151719514e016ac6b39ee"}
  - {dest: "${vars.corpora}/quantity/recognizers_text/TemperatureModel.json", url: "${vars.github}/microsoft/Recognizers-Text/90e968ea44dc8fda3f2e1c3e4b20aa233817488d/Specs/NumberWithUnit/Chinese/TemperatureModel.json", checksum: "f3be1b14541b2f157a17159f77b96d6e"}
  - {dest: "${vars.corpora}/intent/kuake_qic/KUAKE-QIC_dev.json", description: "Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414", checksum: "2fd1f4131916239d89b213cc9860c1c6"}
  - {dest: "${vars.corpora}/intent/kuake_qic/KUAKE-QIC_test.json", description: "Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414", checksum: "337dc7f3cdc77b1a21b534ecb3142a6b"}
  - {dest: "${vars.corpora}/intent/kuake_qic/KUAKE-QIC_train.json", description: "Apply for CBLUE at https://tianchi.aliyun.com/dataset/95414", checksum: "fc7e359decfcf7b1316e7833acc97b8a"}
  - {dest: "${vars.corpora}/intent/cmid/CMID.json", url: "${vars.github}/ishine/CMID/265a6883eb989bf6e50ba2088fbd7a2dd0be1796/CMID.json", checksum: "6f39fc8142b0ca674f8bc4dc0e001c8c"}
  - {dest: "${vars.corpora}/intent/cmedqq/train.txt", url: "${vars.github}/alibaba-research/ChineseBLUE/52eefc9d5cb1839348546c8a473c633d4d9d60a8/data/cMedQQ/train.txt", checksum: "bf618b6123f0b5f3dfc400833e4611c6"}
  - {dest: "${vars.corpora}/intent/cmedqq/dev.txt", url: "${vars.github}/alibaba-research/ChineseBLUE/52eefc9d5cb1839348546c8a473c633d4d9d60a8/data/cMedQQ/dev.txt", checksum: "c3ce0c292c7b3e351c0e0d6a472268a0"}
  - {dest: "${vars.corpora}/depression/psysuicide/valid.json", url: "${vars.github}/qiuhuachuan/PsyGUARD/e16397baaaa3070d05b513674a6579be42a8d350/data/valid.json", checksum: "b219b69dac4af25af955916c1457470d"}
  - {dest: "${vars.corpora}/depression/internal_medicine/样例_内科5000-6000.csv", url: "${vars.github}/Toyhom/Chinese-medical-dialogue-data/26724a4357fcd142f0cab81188cacf1a2dd8a827/样例_内科5000-6000.csv", checksum: "b26eaf215d43acb1003b38ea3d9a41eb"}
  - {dest: "${vars.corpora}/depression/counselling_forum/question_data_deduplicated.xlsx", url: "${vars.github}/weixun2018/MobileLMAPP/088493bef65748daef3aac88d5598846af690ca6/data/gpt_generated_single_turn_data/data_source/question_data_deduplicated.xlsx"}
  - {dest: "${vars.corpora}/terms/thuocl/THUOCL_medical.txt", url: "${vars.github}/thunlp/THUOCL/a30ce79d895d01ab5132a5c74c29703ff7efb4cc/data/THUOCL_medical.txt", checksum: "8b156f1cea98fc9d07861377a8749e7c"}
