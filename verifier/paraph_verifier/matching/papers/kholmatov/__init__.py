"""Chapter 2 of A. Kholmatov, "Biometric Identity Verification Using On-Line & Off-Line Signature
Verification", MSc thesis, Sabanci University, 2003. Section numbers here are the thesis's.
"""
