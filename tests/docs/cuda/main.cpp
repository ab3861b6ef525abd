int solve();

int main() {
    return solve() != 42;
}
