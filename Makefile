# Each target installs what is missing, then calls CMake.
.PHONY: demo test sanitize lint dist bench papers gpu-bundle gpu-check

build = cmake --preset $(1) $(2) && cmake --build build/$(1) --parallel $$(nproc)
check = ctest --test-dir build/$(1) --parallel $$(nproc) --output-on-failure
python = env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE PYTHONPATH=bench/peers:build/release/python build/venv/bin/python

demo:
	.ci/install build
	$(call build,release) --target greedy
	build/release/bin/greedy demo

test:
	.ci/install build test
	$(call build,release,-DGREEDY_PYTHON=ON) && $(call check,release)

sanitize:
	.ci/install build test
	$(call build,asan) && $(call check,asan)
	$(call build,tsan) && $(call check,tsan)

lint:
	.ci/install build test lint
	.ci/lint

dist:
	.ci/install build dist
	$(call build,release) --target greedy
	packaging/build build/release build/dist

bench:
	.ci/install build test peers
	$(call build,release,-DGREEDY_PYTHON=ON) --target greedy greedy_python greedy_bridge greedy_dlib_bridge greedy_avx2_only
	$(python) bench/peers/compare.py build/release $(DATA) --only '$(ONLY)'

papers:
	.ci/install build papers
	$(call build,release) --target greedy_bridge
	$(python) bench/papers/reproduce.py build/release $(DATA)

gpu-bundle:
	.ci/install build
	$(call build,release) --target greedy conformance_gpu greedy_bench greedy_bridge
	bench/gpu/bundle build/release

gpu-check: gpu-bundle
	build/release/greedy-gpu-check/run build/release/gpu-results
