MIXCERT = cargo run --quiet --release --locked --package mixcert-cli --
LOG_CHI_SQUARED = 'exp((x-exp(x))/2)'

.PHONY: demo test setup

# Certifies a published table for log chi-squared, then fits one of the same size and runs the greedy.
demo: setup
	cargo build --release --locked --package mixcert-cli
	$(MIXCERT) certify examples/tables/logchisq_omori2007_10.csv --target $(LOG_CHI_SQUARED)
	$(MIXCERT) approximate --target $(LOG_CHI_SQUARED) -m 10
	$(MIXCERT) approximate --target $(LOG_CHI_SQUARED) -m 64 --method greedy

test: setup
	cargo test --workspace --locked

setup:
	@scripts/setup.sh m4 cc
