<resources>
    <integer name="limit">99</integer>
</resources>
