#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "support/fit_fixture.hpp"

namespace greedy::test {
namespace {

namespace fs = std::filesystem;

class ModelFile : public FitFixture {
 protected:
  ModelFile() {
    fs::create_directory(folder_);
    save(model_, path_);
  }
  ~ModelFile() override { fs::remove_all(folder_); }

  [[nodiscard]] std::string bytes() const {
    std::ostringstream content;
    content << std::ifstream(path_, std::ios::binary).rdbuf();
    return content.str();
  }

  Model load_from(const std::string& content) {
    std::ofstream(path_, std::ios::binary) << content;
    return load(path_);
  }

  fs::path folder_ = fs::temp_directory_path() / ("greedy_model_test_" + std::to_string(getpid()));
  fs::path path_ = folder_ / "model.safetensors";
  Model model_ =
      run(Rpsgla{.kernel = polynomial(3), .atoms_per_step = 3, .max_iterations = 2, .clip = false}).model;
};

TEST_F(ModelFile, KeepsEveryBit) {
  ModelParameters named = model_.parameters();
  named.schema = {{"größe", "a \"quoted\", name"}, {"y"}, {1}};
  y_.setZero();
  for (const Model& model : {model_, Model(named), run({}).model}) {
    save(model, path_);
    EXPECT_EQ(load(path_).parameters(), model.parameters());
  }
}

TEST_F(ModelFile, EveryTruncationIsRefused) {
  const std::string whole = bytes();
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT([&] { load_from(whole.substr(0, length)); }, throws<FileError>("cannot load"));
  }
}

TEST_F(ModelFile, NoAlteredByteChangesTheModelUnnoticed) {
  const std::string whole = bytes();
  for (std::size_t position = 0; position < whole.size(); ++position) {
    std::string altered = whole;
    altered[position] ^= 1;
    EXPECT_THROW(load_from(altered), FileError) << "byte " << position;
  }
}

TEST_F(ModelFile, ALaterVersionIsRefusedAsSuch) {
  std::string later = bytes();
  const std::string entry = R"("format_version":"1")";
  later[later.find(entry) + entry.size() - 2] = '7';
  EXPECT_THAT([&] { load_from(later); }, throws<FileError>("format version 7"));
}

TEST_F(ModelFile, UnreadablePathsAreNamed) {
  EXPECT_THAT([&] { load(folder_ / "absent"); }, throws<FileError>("absent: No such file"));
  EXPECT_THAT([&] { load(folder_); }, throws<FileError>("Is a directory"));
  EXPECT_THAT([&] { save(model_, folder_ / "absent" / "model"); }, throws<FileError>("No such file"));
}

TEST_F(ModelFile, AFailedWriteLeavesTheEarlierFileAndNoOther) {
  const Model larger = run({}).model;
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  EXPECT_THAT([&] { save(larger, path_); }, throws<FileError>("File too large"));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(load(path_).parameters(), model_.parameters());
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(ModelFile, SavingKeepsLinksAndPermissions) {
  fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path_, folder_ / "link");
  save(model_, folder_ / "link");
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(ModelFile, InconsistentParametersMakeNoModel) {
  ModelParameters parameters = model_.parameters();
  parameters.coefficients.pop_back();
  EXPECT_THAT([&] { Model{parameters}; }, throws<DataError>("coefficients has"));
  parameters.centers[0] = NAN;
  EXPECT_THAT([&] { Model{parameters}; }, throws<DataError>("centers is not finite"));
}

}  // namespace
}  // namespace greedy::test
