package app;

class Price extends Item {
    private final String note;

    Price(int index, long amount) {
        super(new StringBuilder("label ").append(countCall(index)), amount);
        note = "old";
    }

    Price(boolean isSecond) {
        this(isSecond ? 2 : 1, 20L);
    }

    @Override
    String describe() {
        return super.describe() + " " + note;
    }
}
